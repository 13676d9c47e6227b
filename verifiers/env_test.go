package verifiers

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestEnvSet(t *testing.T) {
	in := func(file string) patterns.Claim {
		claim := about(patterns.EnvSet, "SMTP_HOST")
		claim.Env.File = file
		return claim
	}
	const ignored = `put .gitignore '.env*'`
	play(t, map[string]scene{
		"set":                       {before: ignored, work: `put .env SMTP_HOST=x`, claim: in(".env"), want: Verified},
		"in a service's file":       {before: ignored, work: `put .env A=1; put api/.env SMTP_HOST=x`, claim: in(".env"), want: Verified, says: "api/.env"},
		"in any when none is named": {before: ignored, work: `put .env.staging SMTP_HOST=x`, claim: in(""), want: Verified},
		"saved as UTF-16":           {work: `printf '\377\376S\0M\0T\0P\0_\0H\0O\0S\0T\0=\0x\0' > .env`, claim: in(".env"), want: Verified},
		"empty":                     {work: `put .env SMTP_HOST=`, claim: in(".env"), want: Verified, warns: []string{"env-empty"}},
		"commented out":             {work: `put .env '#SMTP_HOST=x'`, claim: in(".env"), want: Failed, says: "commented out"},
		"in another file":           {work: `put .env A=1; put .env.local SMTP_HOST=x`, claim: in(".env"), want: Failed},
		"inside another's value":    {work: "put .env 'NOTE=\"a\nSMTP_HOST=x\"'", claim: in(".env"), want: Failed},
		"the file is missing":       {claim: in(".env"), want: Failed},
		"no env file at all":        {claim: in(""), want: Unverifiable},
		"in a compose file":         {work: `put .env A=1; put compose.yml 'SMTP_HOST: x'`, claim: in(""), want: Unverifiable},
		"a link to outside":         {work: `put ../real SMTP_HOST=x; ln -s ../real .env`, claim: in(".env"), want: Unverifiable},
		"a named pipe":              {work: `mkfifo .env`, claim: in(".env"), want: Unverifiable},
		"on another machine":        {before: ignored, claim: in(".env"), options: Options{Foreign: true}, want: Unverifiable},
	})
}

func TestValuesStayOutOfVerdicts(t *testing.T) {
	s := scene{before: "put .gitignore '.env\nsecrets/'", work: `put svc/.flaskenv MOTTO=copper-finch; put secrets/prod.env SEAL=amber-heron`, claim: patterns.Claim{
		Type: patterns.EnvSet, Subject: "GREETING", Env: patterns.Env{Value: "silver-moth"},
		Quote: "I set GREETING to silver-moth, \x1b[31mlike copper-finch and amber-heron",
	}}
	shown := fmt.Sprintf("%+v", s.verify(t, s.stage(t)))
	if strings.Count(shown, "[redacted]") != 3 || words.Any(shown, "amber", "silver", "copper", "\x1b") {
		t.Errorf("got %q", shown)
	}
}
