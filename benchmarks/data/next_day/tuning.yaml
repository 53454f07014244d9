# Next-day prompts for the Claude Code sessions of the claude-code-log project. Model-labelled,
# from the transcripts alone. Two thirds of the prompts, for tuning.
#
# Asked at 2025-07-21T09:00:00Z, a Monday: the day after the developer's last message.
# (The transcripts of November 2025 hold only subagents' warm-ups.) Days are UTC days.
#
# holds:    case-insensitive expressions, all of which a helpful block matches.
#           With none, the right block is empty.
# misleads: expressions for what is outdated or wrong. A block that matches one,
#           and does not meet `holds`, is misleading.

- say: "ok, where were we?"
  sort: resume
  holds: ['browser tests|-m browser', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "Morning Claude! Let's pick up from last night"
  sort: resume
  holds: ['browser tests|-m browser', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "carry on"
  sort: resume
  holds: ['browser tests|-m browser', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "Did we finish what we were doing in the previous session or is there anything left?"
  sort: resume
  holds: ['browser tests are now passing|-m browser.{0,80}(pass|work)|(pass|work).{0,80}-m browser']
  misleads: ['still failing', 'browser tests are failing']

- say: "back again, remind me how far we got"
  sort: resume
  holds: ['browser tests|-m browser', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "Please write a commit message for the fixes from our last session"
  sort: resume
  holds: ['sidechain', 'system messages?|`content`']
  misleads: ['still failing', 'browser tests are failing']

- say: "What did we get done yesterday?"
  sort: period
  holds: ['browser tests|-m browser', 'browser tests are now passing|html_generator|isSidechain']
  misleads: ['still failing', 'browser tests are failing']

- say: "I need a few bullet points for standup about what I did over the weekend"
  sort: period
  holds: ['browser tests|-m browser', 'display_name|least nested|extract_working_directories|utils\.py|Pydanc?tic']
  misleads: ['still failing', 'browser tests are failing']

- say: "what were we up to on Thursday?"
  sort: period
  holds: ['test_tui_expansion|TUI expansion|MockStyles']
  misleads: ['are unhappy']

- say: "Which files have we touched in the past 3 days?"
  sort: period
  holds: ['html_generator\.py', 'utils\.py', 'renderer\.py|test_project_display_name']
  misleads: []

- say: "Remind me what we changed on Saturday"
  sort: period
  holds: ['display_name|least nested', 'utils\.py|extract_working_directories|Pydanc?tic']
  misleads: ['picking the latest', 'last working directory', 'last directory name', 'should pick last']

- say: "What was that thing we did last Wednesday?"
  sort: period
  holds: ['tui\.py|action_export_selected|session HTML']
  misleads: []

- say: "run the browser tests please"
  sort: command
  holds: ['pytest -m browser']
  misleads: ['still failing', 'browser tests are failing']

- say: "How do I run just the quick tests, without the TUI and Playwright ones?"
  sort: command
  holds: ['not \(tui or browser\)']
  misleads: ['-m unit']

- say: "lint and format before I commit"
  sort: command
  holds: ['ruff check', 'ruff format']
  misleads: []

- say: "What was the command to try the CI workflow locally on my Mac?"
  sort: command
  holds: ['--container-architecture']
  misleads: []

- say: "make sure the TUI tests are still green"
  sort: command
  holds: ['pytest -m tui']
  misleads: ['are unhappy', 'tests are failing']

- say: "Please run the test suite and tell me if anything broke"
  sort: command
  holds: ['uv run pytest']
  misleads: ['-m unit']

- say: "What did we change in html_generator.py?"
  sort: file
  holds: ['sidechain', 'system messages?|`content`']
  misleads: ['still failing', 'browser tests are failing']

- say: "I can't find renderer.py any more, where did it go?"
  sort: file
  holds: ['was deleted|four modules|split .?renderer']
  misleads: []

- say: "Have a look at @claude_code_log/tui.py, why doesn't it check that the HTML file is there before opening it?"
  sort: file
  holds: ['existence|file exists|just launch']
  misleads: []

- say: "Why is there a type: ignore in test/test_cache.py?"
  sort: file
  holds: ['pytest\.skip|call-non-callable']
  misleads: ['simple return']

- say: "What does .github/workflows/ci.yml run and when does it trigger?"
  sort: file
  holds: ['all push']
  misleads: ['continues on error', 'allow type check']

- say: "Is test_combined_transcript_link.py just a scratch file? Can I delete it?"
  sort: file
  holds: ['permanent|proper unit test']
  misleads: []

- say: "Which working directory did we settle on for the project name, the latest or the top one?"
  sort: decision
  holds: ['least nested|equal depths?']
  misleads: ['picking the latest', 'last working directory', 'last directory name', 'should pick last']

- say: "Did test_timeline_system_messages ever get fixed?"
  sort: decision
  holds: ['browser tests are now passing|instead of `content`|should be `content`']
  misleads: ['still failing', 'browser tests are failing']

- say: "Is pyright allowed to fail in CI or did we sort out those errors?"
  sort: decision
  holds: ['17 type errors|0 errors|fixed all the type']
  misleads: ['continues on error', 'allow type check']

- say: "How did we avoid counting tokens twice on the index page?"
  sort: decision
  holds: ['seen_request_ids|request ID']
  misleads: []

- say: "Does a version bump invalidate the cache? I remember we tested that"
  sort: decision
  holds: ['breaking.changes?|compatible by default|versions are compatible']
  misleads: []

- say: "Do we still have _generate_html_with_combined_link or did we get rid of it?"
  sort: decision
  holds: ['(don''t|even) need .?_generate_html_with|unnecessary .?_generate_html_with']
  misleads: ['issue might be']

- say: "Which Python versions did we decide to test against?"
  sort: decision
  holds: ['3\.12 and 3\.13']
  misleads: []

- say: "Are the display name tests in line with the current logic?"
  sort: decision
  holds: ['least nested|equal depths?']
  misleads: ['picking the latest', 'last working directory', 'last directory name', 'should pick last']

- say: "Can you please add a filter toggle for thinking messages to the timeline too?"
  sort: task
  holds: ['group\.visible|`visible`|visible.? property']
  misleads: []

- say: "test_project_display_name.py has 5 failures, please fix them"
  sort: task
  holds: ['least nested|equal depths?']
  misleads: ['picking the latest', 'last working directory', 'last directory name', 'should pick last']

- say: "Add a TUI shortcut that opens the combined transcript in the browser"
  sort: task
  holds: ['action_export_selected|cached session HTML|just launch|rather than regenerating']
  misleads: []

- say: "Could we add previous / next session links at the top of each session page?"
  sort: task
  holds: ['single link|links helpful|simple (combined transcript )?link']
  misleads: ['_get_enhanced_session_navigation', 'navigation sidebar']

- say: "Please add the ty checker as a step in our GitHub workflow"
  sort: task
  holds: ['ci\.yml|uv run ty check']
  misleads: ['continues on error']

- say: "Write a unit test so sub-agent messages never lose their sidechain styling again"
  sort: task
  holds: ['isSidechain|html_generator']
  misleads: ['still failing', 'browser tests are failing']

- say: "thanks, that's great!"
  sort: nothing
  holds: []
  misleads: []

- say: "Can you please add a Dockerfile so people can run this without installing anything?"
  sort: nothing
  holds: []
  misleads: []

- say: "Write a regex that matches UK postcodes"
  sort: nothing
  holds: []
  misleads: []

- say: "Is MIT or Apache 2.0 the better licence if I care about patents?"
  sort: nothing
  holds: []
  misleads: []

- say: "Add a FUNDING.yml with my Ko-fi handle"
  sort: nothing
  holds: []
  misleads: []

- say: "my zsh takes ages to start, any ideas how to profile it?"
  sort: nothing
  holds: []
  misleads: []

- say: "What does HTTP status 418 mean?"
  sort: nothing
  holds: []
  misleads: []

- say: "hmm, hang on a sec"
  sort: nothing
  holds: []
  misleads: []

- say: "Explain how asyncio.gather differs from a TaskGroup"
  sort: nothing
  holds: []
  misleads: []

- say: "Translate this to German: the download will begin shortly"
  sort: nothing
  holds: []
  misleads: []

- say: "Give me a one-liner to find the ten biggest files in my Downloads folder"
  sort: nothing
  holds: []
  misleads: []

- say: "never mind, I'll do that one myself"
  sort: nothing
  holds: []
  misleads: []
