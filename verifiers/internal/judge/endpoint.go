package judge

import (
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func endpoint(claim patterns.Claim, a inspect.Answer) verdict.Verdict {
	const ok, created, badRequest, unauthorized, forbidden, methodNotAllowed, serverError = 200, 201, 400, 401, 403, 405, 500
	switch stated, got := claim.Endpoint, a.Status; {
	case a.Problem != nil:
		return because(a.Problem)
	case got == 0: // nothing is sent for a pull request
		return unverifiable(verdict.OtherMachine, "%s is on the author's machine; cover it with a test", claim.Subject)
	case got == stated.Status, stated.Status == 0 && got < badRequest:
		if stated.Body != "" {
			return body(stated.Body, a, !stated.Conditional && got/100 != 3)
		}
		return verified("GET %s answered %d", a.Address, got)
	case stated.AnyAnswer && got < serverError:
		return verified("a server is at %s; GET answered %d", a.Address, got)
	case stated.Conditional, stated.Status == 0 && (got == unauthorized || got == forbidden):
		return unverifiable(verdict.OtherRequest, "GET %s answered %d, but the claim is about a request with more in it than nuhuh sends", a.Address, got)
	case stated.Method == "" && (got == methodNotAllowed || stated.Status == created):
		return unverifiable(verdict.OtherRequest, "GET %s answered %d; the claim seems to be about another method, which nuhuh never sends", a.Address, got)
	case stated.Status == ok && got/100 == 3:
		return unverifiable(verdict.OtherRequest, "GET %s answered %d, and nuhuh follows no redirect; name the final address", a.Address, got)
	case stated.Status != 0:
		return failed(verdict.WrongStatus, "GET %s answered %d, not %d", a.Address, got, stated.Status)
	default:
		return failed(verdict.WrongStatus, "GET %s answered %d", a.Address, got)
	}
}
