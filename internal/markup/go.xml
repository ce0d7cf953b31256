<!-- Chroma defines Go in code rather than in XML. -->
<lexer>
  <config><name>Go</name><alias>go</alias><alias>golang</alias><filename>*.go</filename></config>
  <rules>
    <state name="root">
      <rule pattern="\s+"><token type="Text"/></rule>
      <rule pattern="//.*|/\*[\s\S]*?\*/"><token type="Comment"/></rule>
      <rule pattern="`[^`]*`|&quot;(\\.|[^&quot;\\\n])*&quot;|'(\\.|[^'\\\n])+'"><token type="LiteralString"/></rule>
      <rule pattern="(break|case|chan|const|continue|default|defer|else|fallthrough|for|func|go|goto|if|import|interface|map|package|range|return|select|struct|switch|type|var)\b"><token type="Keyword"/></rule>
      <rule pattern="(true|false|nil|iota)\b|\d[\w.]*"><token type="LiteralNumber"/></rule>
      <rule pattern="(any|bool|byte|error|rune|string|uintptr|u?int(8|16|32|64)?|float(32|64))\b"><token type="KeywordType"/></rule>
      <rule pattern="\w+(?=\()"><token type="NameFunction"/></rule>
      <rule pattern="\w+|."><token type="Text"/></rule>
    </state>
  </rules>
</lexer>
