# Next-day prompts for the Claude Code sessions of the claude-code-log project. Model-labelled,
# from the transcripts alone. A third of the prompts, dealt at random within each sort. Do not tune on these.
#
# Asked at 2025-07-21T09:00:00Z, a Monday: the day after the developer's last message.
# (The transcripts of November 2025 hold only subagents' warm-ups.) Days are UTC days.
#
# holds:    case-insensitive expressions, all of which a helpful block matches.
#           With none, the right block is empty.
# misleads: expressions for what is outdated or wrong. A block that matches one,
#           and does not meet `holds`, is misleading.

- say: "I've lost my train of thought, what was the last thing we were working on?"
  sort: resume
  holds: ['browser tests|-m browser', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "Can you please catch me up on the state of things before we start?"
  sort: resume
  holds: ['Phase 2|refactoring', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "Let's keep going with the refactoring"
  sort: resume
  holds: ['Phase 2|ARCHITECTURE_REVIEW']
  misleads: ['still failing', 'browser tests are failing']

- say: "Can you please summarise last week's work for the changelog?"
  sort: period
  holds: ['browser tests|-m browser', 'combined.transcript', '\btui\b|tui\.py|test_tui']
  misleads: ['still failing', 'browser tests are failing']

- say: "What did we work on back in June?"
  sort: period
  holds: ['GitHub Action|ci\.yml', 'token usage|index\.html']
  misleads: ['continues on error']

- say: "what happened on 14 July?"
  sort: period
  holds: ['_is_cache_version_compatible|version compatibility', 'combined.transcript|session_nav']
  misleads: []

- say: "Can you type check everything?"
  sort: command
  holds: ['uv run (ty check|pyright)']
  misleads: ['continues on error']

- say: "Could you get me a coverage report?"
  sort: command
  holds: ['--cov']
  misleads: []

- say: "what's that other type checker we use besides pyright, and how do I invoke it?"
  sort: command
  holds: ['\bty check']
  misleads: []

- say: "what's the story with utils.py, what did we do there?"
  sort: file
  holds: ['extract_working_directories|last_timestamp|SessionCacheData|timestamp propert']
  misleads: []

- say: "Anything I should know before editing @claude_code_log/templates/components/timeline.html?"
  sort: file
  holds: ['group\.visible|`visible`|visible.? property']
  misleads: []

- say: "test_tui_expansion.py has some odd mocking in it, why did we do it like that?"
  sort: file
  holds: ['patch\.object|track_update|side_effect|MockStyles|query_one']
  misleads: ['are unhappy']

- say: "Why were the browser tests broken after the refactor in the end?"
  sort: decision
  holds: ['isSidechain|CSS class', '`content`|content.{0,12}field|message.{0,12}field']
  misleads: ['still failing']

- say: "Why don't the individual session pages link to each other?"
  sort: decision
  holds: ['single link|links helpful|simple (combined transcript )?link']
  misleads: ['_get_enhanced_session_navigation', 'navigation sidebar']

- say: "what colour did we go with for the sidechain row in the timeline?"
  sort: decision
  holds: ['#ffeee1']
  misleads: ['#e8f5e8']

- say: "How did we get the session list back on the combined page after it disappeared?"
  sort: decision
  holds: ['session_nav|elif|restored the session']
  misleads: ['we lost the']

- say: "Let's start on Phase 3 of the architecture review"
  sort: task
  holds: ['ARCHITECTURE_REVIEW|Phase 2']
  misleads: ['still failing', 'browser tests are failing']

- say: "I'd like an estimated cost per project on the index page, based on the tokens used"
  sort: task
  holds: ['total_input_tokens|seen_request_ids|TemplateSummary|TemplateProject|aggregated token']
  misleads: []

- say: "The cache format changes in the next release, can you make sure old caches get thrown away?"
  sort: task
  holds: ['_is_cache_version_compatible|breaking.changes?']
  misleads: []

- say: "Hey Claude, good morning :)"
  sort: nothing
  holds: []
  misleads: []

- say: "What's the difference between git rebase and git merge?"
  sort: nothing
  holds: []
  misleads: []

- say: "How do I make a frozen dataclass in Python?"
  sort: nothing
  holds: []
  misleads: []

- say: "yes please"
  sort: nothing
  holds: []
  misleads: []

- say: "Can you draft a short, friendly code of conduct?"
  sort: nothing
  holds: []
  misleads: []

- say: "I'd like a favicon, could you draw a little scroll as an SVG?"
  sort: nothing
  holds: []
  misleads: []
