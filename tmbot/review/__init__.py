"""`tmbot review`: one local page on which a maintainer confirms what tmbot has guessed."""
