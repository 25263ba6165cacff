"""The prosody study, the alternating decision tree, and laugh prediction."""
