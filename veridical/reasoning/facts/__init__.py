"""What a scene or a comparison says of a thing, a word or a change."""
