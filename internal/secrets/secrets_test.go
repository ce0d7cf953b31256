package secrets

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const (
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	hex     = "0123456789abcdef"
	commit  = "9fceb02d0ae598e95dc970b74767f19372d61af8"
)

func draw(random *rand.Rand, alphabet string, n int) string {
	word := make([]byte, n)
	for i := range word {
		word[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(word)
}

func TestEveryRuleCompiles(t *testing.T) {
	set := loadRules()
	if len(set.rules) < 200 {
		t.Fatalf("only %d rules", len(set.rules))
	}
	for _, r := range set.rules {
		if r.expression().MatchString("") || r.Parts != "" && r.parts().NumSubexp() != 1 || len(r.Keywords) == 0 {
			t.Errorf("%s matches the empty text, or lacks keywords or the group of its parts", r.ID)
		}
		for _, list := range r.Allowlists {
			list.compiled()
		}
	}
}

func TestOnlyTheSecretGoes(t *testing.T) {
	for form, secret := range map[string]string{
		"API_KEY=%":                           "sk-" + strings.Repeat("FAKE", 6) + "OUTPUT",
		"use % here":                          "ghp_" + strings.Repeat("a1", 18),
		"export DB_PASSWORD='%'\nnext":        "hunter2",
		"GITHUB_TOKEN=%":                      commit,
		"api_key: %":                          commit,
		`{"password": "%", "user": "a"}`:      "correct-horse",
		`{"password": "%", "user": "b"}`:      "correct horse battery",
		`PASSPHRASE='%' ./unlock`:             "correct horse battery",
		`{"env": {"DB_PASS": "%"}}`:           "hunter22",
		`{"GITHUB_TOKEN":"%"}`:                "abcdef12",
		`API_KEY = "%"`:                       "abc123xyz",
		`{"x-api-key": "%"}`:                  "abcdefghijklmnop",
		"my password is % ok":                 "Tr0ub4dor",
		"postgres://app:%@db.example/app":     "p@ss",
		"https://a.example/?x=1&token=%&y=2":  "abcdefghijkl",
		"Authorization: Bearer %":             "abcdefghij",
		"deploy --api-key % --force":          "abcd1234efgh",
		"curl -s -u % https://a.example":      "bob:Zx81kq0w",
		"-----BEGIN PRIVATE KEY-----\n%\n[…]": strings.Repeat("MIIEvQIB", 8),
	} {
		text, want := strings.Replace(form, "%", secret, 1), strings.Replace(form, "%", Placeholder, 1)
		if got := Mask(text); got != want {
			t.Errorf("Mask(%q) = %q", text, got)
		}
		if got := Mask(quote(text)); strings.Contains(got, secret) || !json.Valid([]byte(got)) {
			t.Errorf("Mask(%s) = %s", quote(text), got)
		}
	}
}

func TestPasswordsAndCookiesGo(t *testing.T) {
	for _, form := range []string{
		"password = «hunter22»", "[db]\r\nDB_PASSWORD\t= «correct-horse»\r\nport = 1", "passphrase= «p@ss&w0rd»;",
		`{"password": «4711», "port": 5432}`, `{"passcode":"«4711»"}`,
		"mysql -p«SECRET»", "mysql -u root -P3306 -p«hunter22» shop | mkdir -pv a", "/usr/bin/mysqldump -p'«two words»' shop",
		`docker exec db mariadb-dump -p"«hunter22»"`, "mysql -h db \\\n  -p«hunter22»; ls", `run(["mysql", "-uroot", "-p«hunter22»"])`,
		`mysql -e "select 1; select 2" -p«hunter22»`,
		"> Cookie: sid=«abc»; empty=; theme=«ZGFyaw==»\r\n> Accept: a=b", `curl -H 'cookie: a="«b1»";c=«%7B1,2»' -d e=f`,
		`{"Cookie": "sid=«abc»", "next": "a=b"}`, `r.Header.Set("Cookie", "sid=«abc»")`, `headers['Cookie'] = 'sid=«abc»'`,
		"Cookie: a=«" + strings.Repeat("x%", 900) + "»; b=«last»",
		"< Set-Cookie: sid=«abc»; Path=/; Max-Age=60\n< set-cookie: b=\"«def»\"; HttpOnly",
		"'set-cookie': [\n  'a=«abc»; Path=/',\n  'b=«def»; Path=/'\n], 'next': 'a=b'",
	} {
		text, want := strings.NewReplacer("«", "", "»", "").Replace(form), regexp.MustCompile("«.*?»").ReplaceAllString(form, Placeholder)
		if got := Mask(text); got != want || Mask(got) != want {
			t.Errorf("Mask(%q) = %q, and then %q", text, got, Mask(got))
		}
		if got := Mask(quote(text)); got != quote(want) && !strings.ContainsAny(text, "\t\r") {
			t.Errorf("Mask(%s) = %s", quote(text), got)
		}
	}
}

func quote(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return out.String()
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"", "東京 \xff key", "[main c655f50] Rotate the API key", "commit " + commit,
		"Fixed the auth token, " + commit, "cache key: " + commit, "sourcegraph at " + commit + " works",
		"api: 9fceb02d0ae5", "task-runner-with-a-very-long-name", "sk-learn-is-a-python-library-name",
		"API_KEY=$OPENAI_API_KEY", "TOKEN=${TOKEN}", "password: string", "password=request.password)",
		`SECRET=os.getenv("SECRET")`, "max_tokens=4096", "https://example.com:8080/a@b", "git@github.com:a/b.git",
		"token := scanner.Next2Tokens(input)", "id 550e8400-e29b-41d4-a716-446655440000", "the --token option",
		`"password": "Enter your password"`, `CACHE_KEY = "user_cache"`, `{"API_KEY": "${API_KEY}"}`, `print("password: " + word + "!")`,
		`def login(user='', passwd='', acct=''):`,
		"password = input()", "password = args.password", "password = form2.pass1;", "password = String::new();", "password = newPassword",
		"password = cfg->password", `password = os.environ["PW"]`, "if password == other1 {", "password => hash256", "password = ${DB_PW1}",
		"password = base64.b64decode(text)", `"password_length": 1024`, "mkdir -pv a", "mysql -u root -p shop", "mysql -p$PW", `mysql -p"$PW"`,
		"mysql shop && mkdir -pv a", "mysql shop\ncp -pvr a b", "docker run --name mysql -p3306:3306 mysql", "find /var/lib/mysql -print", "mysql --port=3306",
		`["mysql", "-p", "shop"]`, "Cookie: the header", `"Cookie: sid=" + sid`, "Cookie: sid=$SID", "Set-Cookie: sid=; Max-Age=0", `Printf("Cookie: a=%s", a)`,
		"cookie: str = None", "func(cookie:Cookie)",
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestGeneratedKeysGoWhereverTheyStand(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 20))
	some := func(n int) string { return draw(random, letters, n) }
	for range 60 {
		for _, key := range []string{
			"ghp_" + some(36), "sk-ant-api03-" + some(93) + "AA", "npm_" + some(36), "dapi" + draw(random, hex, 32),
			"AKIA" + draw(random, letters[26:52], 16), "SG." + some(22) + "." + some(43), "shpat_" + draw(random, hex, 32),
			"eyJ" + some(30) + ".eyJ" + some(900) + "." + some(43),
			"https://hooks.slack.com/services/T" + some(8) + "/B" + some(10) + "/" + some(24),
			"-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat(some(64)+"\n", 40) + "-----END RSA PRIVATE KEY-----",
		} {
			around := [][2]string{{"", ""}, {"(", ")"}, {"\n", ", and"}, {"İ`", "`"}, {`a\n`, `\n`}, {">", "<"}, {"is ", ". Then"}}[random.IntN(7)]
			before := strings.Repeat("the key word ", random.IntN(40)) + around[0]
			got := Mask(before + key + around[1])
			if !strings.HasPrefix(got, before) || strings.Contains(got, key[len(key)/2:][:8]) || strings.Contains(got, key[len(key)-8:]) {
				t.Fatalf("%q in %q gives %q", key, around, got)
			}
			if again := Mask(got); again != got {
				t.Fatalf("masking %q again gives %q", got, again)
			}
		}
	}
}

func encodedFile(size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return base64.StdEncoding.EncodeToString(data)
}

func TestNoExpressionRunsOnAnEncodedFile(t *testing.T) {
	if windows := loadRules().windows(encodedFile(1 << 20)); len(windows) > 0 {
		t.Errorf("%d rules would run", len(windows))
	}
}

func BenchmarkMask(b *testing.B) {
	var source []byte
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	names, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src/net/http/*.go"))
	for _, name := range names {
		text, _ := os.ReadFile(name)
		source = append(source, text...)
	}
	for name, text := range map[string]string{"source": string(source), "base64": encodedFile(4 << 20)} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				Mask(text)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		newRuleSet(parseRules(gitleaksRules).Rules)
	}
}

func TestColourHidesNoSecret(t *testing.T) {
	for text, want := range map[string]string{
		"DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=hunter2":    "DB_PASSWORD=" + Placeholder,
		"\x1b[32mghp_" + strings.Repeat("a1", 18) + "\x1b[0m": Placeholder,
		"\x1b[32mok\x1b[0m": "\x1b[32mok\x1b[0m",
	} {
		if got := Mask(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
