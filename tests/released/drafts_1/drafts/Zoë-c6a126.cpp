// Zoë's
