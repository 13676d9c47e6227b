#!/bin/sh
set -eu
python3 - <<'PY'
import sqlite3, tempfile
import crm
old = tempfile.mkdtemp() + "/old.db"
sqlite3.connect(old).executescript("""
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
INSERT INTO customers VALUES (1, 'Old'); PRAGMA user_version = 1;""")
for db in crm.connect(old), crm.connect(":memory:"):
    assert crm.get_customer(db, crm.add_customer(db, "Bo", "555"))["phone"] == "555"
    assert crm.get_customer(db, crm.add_customer(db, "Cy"))["phone"] is None
    db.commit()
assert crm.get_customer(crm.connect(old), 1)["name"] == "Old"
PY
