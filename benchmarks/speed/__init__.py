"""Speed and memory at 57,000 memories, beside peers. See docs/performance.md."""
