"""Model-written notes on three subjects that share no words."""

GARDEN = [
    "The tomatoes in the greenhouse need water every morning.",
    "Aphids were found on the greenhouse peppers.",
    "The greenhouse fan starts when the air passes 28 degrees.",
    "Basil seedlings go into the greenhouse in April.",
    "Compost for the greenhouse beds arrives in sacks.",
    "The cucumbers climb the north wall of the greenhouse.",
    "Ferns like the shaded corner of the greenhouse.",
    "Slugs ate the lettuce beside the greenhouse door.",
    "Frost killed the dahlias outside the greenhouse.",
    "Mulch keeps the greenhouse soil damp in summer.",
]
DATABASE = [
    "The database runs on PostgreSQL with two replicas.",
    "Database backups are copied to cold storage nightly.",
    "A missing index made the orders query slow in the database.",
    "Database migrations must be reversible.",
    "The database connection pool holds forty connections.",
    "Vacuum runs on the largest database tables at weekends.",
    "Replication lag on the database pages the on-call engineer.",
    "The staging database is restored from a snapshot.",
    "Long transactions lock rows in the database.",
    "The database schema is documented in the wiki.",
]
MUSIC = [
    "The orchestra rehearses Brahms in the church hall.",
    "Our orchestra needs another cellist.",
    "The conductor wants the orchestra to play the adagio softer.",
    "Tickets for the orchestra concert sold out.",
    "The oboe gives the orchestra its tuning note.",
    "The orchestra borrowed timpani for the symphony.",
    "Violins sit to the left in the orchestra.",
    "The orchestra tours Portugal with a Mozart programme.",
    "A harpist joins the orchestra for the encore.",
    "Sheet music for the orchestra is kept by the librarian.",
]
NOTES = GARDEN + DATABASE + MUSIC

HOSTILE = [
    "<script>window.pwned = 1</script> hides in this note about ferns",
    '<img src=x onerror="window.pwned = 1"> hides in this note about invoices',
    '<a href="/elsewhere">link</a><br><b>bold</b> %{x} is how plotly marks up a label',
    "=cmd()|' /C calc'!A0 is a spreadsheet formula &amp; </script> closes a script",
]
