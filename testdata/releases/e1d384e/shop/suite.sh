printf '%s\n' '--- FAIL: TestLogin (0.00s)' '--- FAIL: TestTax (0.00s)' FAIL 'FAIL	cart	0.01s'; exit 1
