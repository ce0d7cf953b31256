package remote

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"hansard/archive"
)

const (
	machinesFolder = "machines/"
	// maxBody and maxPieces bound what one object carries, and so the work that a broken upload loses.
	maxBody   = 8 << 20
	minBody   = 1000
	maxPieces = 1500
	// maxHead holds the manifest of maxPieces, and maxObject that with the largest body and age's tags.
	maxHead      = 256 << 10
	maxObject    = maxBody + 2*maxHead
	numberDigits = 10
)

var errAltered = errors.New("is altered")

func alteredf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errAltered, fmt.Sprintf(format, args...))
}

// slot is an object's place in the order in which a machine wrote. What replaces an object takes its slot.
type slot struct {
	Machine string `json:"machine"`
	Number  int64  `json:"number"`
}

func machineFolder(machine string) string { return machinesFolder + machine + "/" }

func (s slot) String() string {
	return fmt.Sprintf("%s%0*d", machineFolder(s.Machine), numberDigits, s.Number)
}

// objectID names an object by its slot and the SHA-256 of its bytes, so that no name is ever written twice.
type objectID struct {
	slot
	Sum string `json:"sha256"`
}

func (id objectID) String() string { return id.slot.String() + "-" + id.Sum }

func parseObjectID(machine, name string) (objectID, bool) {
	digits, sum, _ := strings.Cut(name, "-")
	number, err := strconv.ParseInt(digits, 10, 64)
	id := objectID{slot{machine, number}, sum}
	return id, err == nil && number > 0 && isHex(sum, 2*sha256.Size) && id.String() == machineFolder(machine)+name
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// piece is a range of a log's bytes.
type piece struct {
	Writer string `json:"writer"`
	Log    string `json:"log"`
	// Edition is the log's: empty until forget rewrites it.
	Edition string `json:"edition,omitempty"`
	From    int64  `json:"from"`
	To      int64  `json:"to"`
	Sum     string `json:"sha256"`
	// More is set if the log was cut here to fit an object, and not at the end of a revision.
	More bool `json:"more,omitempty"`
	standing
	// Active is a conversation's last activity, in Unix seconds.
	Active int64 `json:"active,omitempty"`
}

func (p piece) id() archive.LogID { return archive.LogID{Writer: p.Writer, Name: p.Log} }

func (p piece) size() int64 { return p.To - p.From }

// part is a piece with its bytes.
type part struct {
	piece
	data []byte
}

// manifest lists the pieces whose bytes, one after another, are an object's body.
type manifest struct {
	// Archive is the format of the logs.
	Archive int `json:"archive"`
	slot
	Pieces []piece `json:"pieces"`
}

func (m manifest) check(at slot) error {
	if m.Archive > archive.Format {
		return &archive.NewerFormatError{Path: "it", Format: m.Archive}
	} else if m.slot != at {
		return alteredf("it was written under another name")
	}
	if slices.ContainsFunc(m.Pieces, func(p piece) bool { return !p.id().Valid() || p.From < 0 || p.To <= p.From || p.size() > maxBody }) {
		return alteredf("it lists something that is no part of a log")
	}
	return nil
}

// object is what is known of an object without its body.
type object struct {
	objectID
	Pieces []piece `json:"pieces"`
}

// pack makes an object: its manifest on one line, and then its body.
func (k keys) pack(at slot, parts []part) (object, []byte, error) {
	m, size := manifest{Archive: archive.Format, slot: at}, maxHead
	bodies := make([][]byte, len(parts))
	for i, part := range parts {
		part.Sum = checksum(part.data)
		m.Pieces, bodies[i], size = append(m.Pieces, part.piece), part.data, size+len(part.data)
	}
	text, _ := json.Marshal(m) // strings and numbers
	head, err := k.sealNote(text)
	if err != nil {
		return object{}, nil, err
	}
	packed := bytes.NewBuffer(append(base64.StdEncoding.AppendEncode(make([]byte, 0, size), head), '\n'))
	if k.public == nil {
		packed.Write(bytes.Join(bodies, nil))
	} else if err := encrypt(packed, k.public, bodies...); err != nil {
		return object{}, nil, err
	}
	return object{objectID{at, checksum(packed.Bytes())}, m.Pieces}, packed.Bytes(), nil
}

// readManifest needs only the start of an object, and only the public key.
func (k keys) readManifest(id objectID, start []byte) (object, error) {
	line, _, _ := bytes.Cut(start, []byte("\n"))
	sealed, err := base64.StdEncoding.AppendDecode(nil, line)
	if err != nil {
		return object{}, alteredf("it does not begin with a manifest")
	}
	text, err := k.openNote(sealed)
	if err != nil {
		return object{}, err
	}
	var m manifest
	if err := json.Unmarshal(text, &m); err != nil && m.Archive <= archive.Format {
		return object{}, alteredf("its manifest is malformed")
	}
	return object{id, m.Pieces}, m.check(id.slot)
}

func (id objectID) check(packed []byte) error {
	if checksum(packed) != id.Sum {
		return alteredf("its SHA-256 is not the one in its name")
	}
	return nil
}

// unpack returns the pieces of a whole object, each checked against its SHA-256.
func (k keys) unpack(o object, packed []byte) (parts []part, err error) {
	_, body, _ := bytes.Cut(packed, []byte("\n"))
	if k.public != nil {
		if body, err = decrypt(body, k.secret); err != nil {
			return nil, err
		}
	}
	for _, piece := range o.Pieces {
		if piece.size() > int64(len(body)) || checksum(body[:piece.size()]) != piece.Sum {
			return nil, alteredf("its body is not what its manifest says")
		}
		parts, body = append(parts, part{piece, body[:piece.size()]}), body[piece.size():]
	}
	return parts, nil
}

func isHex(text string, length int) bool {
	return len(text) == length && strings.Trim(text, "0123456789abcdef") == ""
}
