package signin

import (
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/json"
	"strings"

	"github.com/go-jose/go-jose/v4"
)

// ed25519Algorithm is RFC 9864's name for EdDSA on that curve, which go-jose does not know.
const ed25519Algorithm = "Ed25519"

// parseKey reads a JWK, and reports whether it is a public key for signatures.
func parseKey(members map[string]any) (key jose.JSONWebKey, ok bool) {
	// go-jose rejects a key if its certificate or thumbprint is irregular, as by a negative
	// serial number. Neither is needed to check a signature.
	for _, name := range []string{"x5c", "x5t", "x5t#S256", "x5u"} {
		delete(members, name)
	}
	for _, name := range []string{"n", "e", "x", "y"} {
		if number, ok := members[name].(string); ok {
			members[name] = toBase64URL.Replace(number)
		}
	}
	text, err := json.Marshal(members)
	if err != nil || key.UnmarshalJSON(text) != nil {
		return key, false
	}
	rsaKey, isRSA := key.Key.(*rsa.PublicKey)
	return key, key.IsPublic() && key.Use != "enc" && (!isRSA || rsaKey.N.BitLen() <= maxRSABits)
}

// toBase64URL converts the padded or standard base64 that some providers publish.
var toBase64URL = strings.NewReplacer("=", "", "+", "-", "/", "_")

// verifyWith returns a token's payload, or nil if the key did not sign it.
func verifyWith(key jose.JSONWebKey, token *jose.JSONWebSignature) []byte {
	var verifier any = key
	if public, ok := key.Key.(ed25519.PublicKey); ok {
		verifier = ed25519Verifier(public)
	} else if key.Algorithm != "" && key.Algorithm != token.Signatures[0].Header.Algorithm {
		return nil
	}
	payload, _ := token.Verify(verifier)
	return payload
}

// An ed25519Verifier is a [jose.OpaqueVerifier] that takes both names of its algorithm.
type ed25519Verifier ed25519.PublicKey

func (v ed25519Verifier) VerifyPayload(payload, signature []byte, algorithm jose.SignatureAlgorithm) error {
	if algorithm != jose.EdDSA && algorithm != ed25519Algorithm || !ed25519.Verify(ed25519.PublicKey(v), payload, signature) {
		return jose.ErrCryptoFailure
	}
	return nil
}
