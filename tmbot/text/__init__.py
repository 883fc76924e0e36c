"""English, as far as tmbot handles it: words, sentences and phrases. Nothing here cuts a text short."""
