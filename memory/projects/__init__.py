"""Which space a folder's project and its user have. It needs no Django."""
