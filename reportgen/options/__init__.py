"""Every option, declared once. They are kept in small records, and a stage is given only those that it needs."""
