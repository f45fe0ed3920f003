package signature_test

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/bide-dev/bide/signature"
)

const unix = 1750000000

var (
	now  = time.Unix(unix, 0)
	body = []byte(`{"text":"café 日本"}`)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func mac(key []byte, prefix string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(prefix))
	h.Write(body)
	return h.Sum(nil)
}

func TestSharedCases(t *testing.T) {
	for line := range bytes.Lines(must(os.ReadFile("../testdata/signatures.jsonl"))) {
		var row struct {
			Name, Header, Secret string
			BodyBase64           []byte
			Now                  int64
			Valid                bool
		}
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		t.Run(row.Name, func(t *testing.T) {
			verifier, err := signature.NewVerifier(row.Secret)
			if err == nil {
				err = verifier.Verify(row.Header, row.BodyBase64, time.Unix(row.Now, 0))
			}
			if (err == nil) != row.Valid {
				t.Errorf("got %v, want valid=%v", err, row.Valid)
			}
		})
	}
}

func TestRotationSignsWithTheOldSecretLast(t *testing.T) {
	fresh, old := "whsec_bmV3", "whsec_b2xk"
	signer := must(signature.NewSigner(fresh, old))

	header := string(signer.AppendHeader(nil, unix, body))
	want := "t=1750000000,v1=" + hex.EncodeToString(mac([]byte(fresh), "1750000000.")) + ",v1=" + hex.EncodeToString(mac([]byte(old), "1750000000."))
	if header != want {
		t.Errorf("AppendHeader = %s, want %s", header, want)
	}
	encode := base64.StdEncoding.EncodeToString
	want = "kept v1," + encode(mac([]byte("new"), "occ_1.1750000000.")) + " v1," + encode(mac([]byte("old"), "occ_1.1750000000."))
	if got := string(signer.AppendStandard([]byte("kept "), "occ_1", unix, body)); got != want {
		t.Errorf("AppendStandard = %s, want %s", got, want)
	}
	for _, secrets := range [][]string{{fresh}, {old}, {"unrelated", old}} {
		if err := must(signature.NewVerifier(secrets...)).Verify(header, body, now); err != nil {
			t.Errorf("with %v: %v", secrets, err)
		}
	}
}

func TestVerifyStandard(t *testing.T) {
	secret := signature.NewSecret()
	signed := string(must(signature.NewSigner(secret)).AppendStandard(nil, "occ_1", unix, body))
	for _, row := range []struct {
		name, id, timestamp, signature string
		age                            time.Duration
		want                           error
	}{
		{name: "valid", id: "occ_1", timestamp: "1750000000", signature: signed},
		{name: "after other versions and junk", id: "occ_1", timestamp: "1750000000", signature: "v1a,AAAA v1,! " + signed},
		{name: "another id", id: "occ_2", timestamp: "1750000000", signature: signed, want: signature.ErrMismatch},
		{name: "another timestamp", id: "occ_1", timestamp: "1750000001", signature: signed, want: signature.ErrMismatch},
		{name: "no id", timestamp: "1750000000", signature: signed, want: signature.ErrMissing},
		{name: "no signature", id: "occ_1", timestamp: "1750000000", want: signature.ErrMissing},
		{name: "no timestamp", id: "occ_1", signature: signed, want: signature.ErrMalformed},
		{name: "too old", id: "occ_1", timestamp: "1750000000", signature: signed, age: 301 * time.Second, want: signature.ErrStale},
		{name: "too new", id: "occ_1", timestamp: "1750000000", signature: signed, age: -301 * time.Second, want: signature.ErrStale},
	} {
		t.Run(row.name, func(t *testing.T) {
			header := http.Header{"Webhook-Id": {row.id}, "Webhook-Timestamp": {row.timestamp}, "Webhook-Signature": {row.signature}}
			id, err := must(signature.NewVerifier(secret)).VerifyStandard(header, body, now.Add(row.age))
			if !errors.Is(err, row.want) || (id == "occ_1") != (row.want == nil) {
				t.Errorf("got %q, %v; want %v", id, err, row.want)
			}
		})
	}
}

func TestAnEmptySecretIsRefused(t *testing.T) {
	for _, secrets := range [][]string{nil, {""}, {"good", ""}} {
		_, signErr := signature.NewSigner(secrets...)
		_, verifyErr := signature.NewVerifier(secrets...)
		if !errors.Is(signErr, signature.ErrEmptySecret) || !errors.Is(verifyErr, signature.ErrEmptySecret) {
			t.Errorf("%q: got %v and %v", secrets, signErr, verifyErr)
		}
	}
}

func FuzzVerify(f *testing.F) {
	sum := hex.EncodeToString(mac([]byte("secret"), "1750000000."))
	for _, seed := range []string{"", "t=,v1=", "t=1750000000,v1=" + sum, "v1=zz, t=1750000000,,v1=" + sum + "=", "t=-1,t=1"} {
		f.Add(seed)
	}
	verifier := must(signature.NewVerifier("secret"))
	f.Fuzz(func(t *testing.T, header string) {
		if verifier.Verify(header, body, now) == nil && !strings.Contains(strings.ToLower(header), sum) {
			t.Errorf("accepted %q, which lacks the signature", header)
		}
		if err := verifier.Verify(header+",t=1750000000,v1="+sum, body, now); err != nil {
			t.Errorf("%q hid a valid signature: %v", header, err)
		}
	})
}

func BenchmarkSignBothSchemes(b *testing.B) {
	signer := must(signature.NewSigner(signature.NewSecret()))
	envelope, dst := make([]byte, 300), make([]byte, 0, 256)
	b.ReportAllocs()
	for b.Loop() {
		signer.AppendStandard(signer.AppendHeader(dst, unix, envelope), "occ_1", unix, envelope)
	}
}
