package signin

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/boonbane/boonbane/internal/fact"
	"github.com/boonbane/boonbane/service/internal/fault"
)

// signInTypes are the explicit types (RFC 8725, section 3.11) of tokens that identify a caller.
var signInTypes = []string{"at+jwt", "id+jwt", "id_token+jwt"}

// checkPurpose refuses a token that its issuer signed for another use. A back-channel logout
// token has an ID token's issuer, audience and subject. It differs by its typ header, which is
// optional, and by the events claim of every security event token (RFC 8417).
func checkPurpose(header jose.Header, payload []byte) error {
	typ, _ := header.ExtraHeaders[jose.HeaderType].(string)
	typ = strings.TrimPrefix(strings.ToLower(typ), "application/")
	var claims struct {
		Events map[string]json.RawMessage `json:"events"`
	}
	_ = json.Unmarshal(payload, &claims) // An events claim that is not an object is the provider's own.
	if claims.Events != nil || strings.HasSuffix(typ, "+jwt") && !slices.Contains(signInTypes, typ) {
		return fault.Refuse(fault.Unauthenticated, "The token is for another purpose, such as a logout. Send an ID token or an access token.")
	}
	return nil
}

// explain turns go-oidc's error about a correctly signed payload into a refusal that names the claim.
func explain(err error, payload []byte, issuerURL, audience string) error {
	var claims jwt.Claims
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	var why fact.Sentence
	switch {
	case expired:
		why = "The token has expired. Get a new one from its issuer."
	case json.Unmarshal(payload, &claims) != nil:
		why = "The token's claims could not be read."
	case claims.Issuer != issuerURL:
		why = "The token's issuer (iss) is not exactly the tenant's."
	case len(claims.Audience) == 0:
		why = "The token has no audience (aud), as with Cognito's access tokens. Send the ID token."
	case !claims.Audience.Contains(audience):
		why = "The token's audience (aud) is not the tenant's."
	default:
		why = "The token is not valid yet, or one of its claims is malformed."
	}
	return fault.Refuse(fault.Unauthenticated, why)
}
