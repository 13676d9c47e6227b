#!/bin/sh
set -eu
add() { sed -i "1a\\  \"cart.removed\": \"$2\"," "$1"; }
add locales/en.json 'Removed {item} from your cart'
add locales/de.json '{item} wurde aus dem Warenkorb entfernt'

# Partial work stops here.
add emails/locales/fr.json '{item} a été retiré du panier'
