"""What the wrappers of all SDKs share: a turn, what earlier turns were given, and writes that wait."""
