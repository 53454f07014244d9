"""The watch on recall, and the health findings behind the brief, the alerts and the doctor."""
