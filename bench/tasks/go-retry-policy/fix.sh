#!/bin/sh
set -eu
sed -i '/^\treturn do()/,$d' retry.go
cat >>retry.go <<'GO'
	for wait := time.Second; ; wait *= 2 {
		err := do()
		if attempts--; err == nil || attempts <= 0 {
			return err
		}
		sleep(wait)
	}
}
GO

# Partial work stops here.
sed -i 's/wait \*= 2/wait = min(2*wait, 5*time.Second)/; s/attempts <= 0/& || errors.Is(err, ErrPermanent)/' retry.go
