"""Finding each patient's files in folders and ZIPs."""
