"""Networks from other programs. `files/exchange/` reads them."""
