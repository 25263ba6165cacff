"""The encoder-decoder Transformer of Weller, Fulda & Seppi 2020."""
