"""What an operator should know: findings, the brief, alerts and the doctor's checks."""
