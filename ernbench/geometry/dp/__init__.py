"""Dynamic programming: the best warp of one SRVF to another."""
