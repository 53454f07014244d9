"""Every change to what can be recalled: capture, flush, revision and erasure."""
