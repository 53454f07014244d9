language: en
notes:
  - Shelfmark is the patron-facing catalogue for a county library system, built with React 18, TypeScript and Vite.
  - Use pnpm; npm and yarn break the workspace links.
  - Styling is CSS Modules with the variables in tokens.css; no Tailwind and no hard-coded colours.
  - Every user-visible string goes through t() and needs both English and Welsh entries.
  - Server data is fetched with TanStack Query hooks in src/queries, never in useEffect.
  - Named exports only, one component per file.
  - The contract requires WCAG 2.2 AA, and everything must work by keyboard alone.
  - The branch kiosks run Chrome 88 and cannot be upgraded.
  - The initial bundle must stay under 180 kB gzipped or CI fails.
  - Dates are formatted with Intl.DateTimeFormat; we removed moment and want no date library.
  - Forms use react-hook-form with zod schemas.
  - src/api/generated is produced by `pnpm gen:api` and must not be edited.
  - No third-party analytics or trackers, because borrowing history is confidential.
  - Unfinished features hide behind flags in src/flags.ts.
  - Branches are named initials/short-description and are squash-merged.
  - Rhiannon does the Welsh translations and needs three working days.
  - Patrons can have at most 12 holds and can renew a loan twice.
  - Playwright tests find elements by role or label, not by test id.
  - Storybook runs on port 6116.
  - We dropped Redux in March because nearly all its state was a copy of server data.
conversations:
  - - user: "search results flicker and sometimes show the wrong books"
    - assistant: "Slow responses were overwriting newer ones because the query key left out the branch filter. I added it to the key."
    - user: "confirmed fixed"
  - - user: "covers are broken for loads of titles"
    - assistant: "The cover service returns a 1x1 GIF with status 200 when it has no image, so onError never fires. The BookCover component now checks naturalWidth and shows a placeholder."
    - user: "good. use BookCover everywhere from now on rather than a bare img"
    - assistant: "I will use BookCover for all covers."
  - - user: "what was the lighthouse score last quarter"
    - assistant: "I don't have any Lighthouse results on record. I can run it now."
    - user: "nah later"
  - - user: "some people can't sign in with their card"
    - assistant: "Card numbers are 14 digits and older ones begin with zeros, which we lost by parsing them as numbers. They are kept as strings now."
    - user: "ugh classic. thanks"
  - - user: "local api is dead again??"
    - assistant: "The council's test backend is shut down every night from 19:00 to 07:00. Setting VITE_MOCK=1 switches the app to mock data."
    - user: "right. The demo for the library board is on 11 November so I'm doing some late ones."
    - assistant: "The mocks cover search, holds and loans."
turns:
  - {say: "how many reservations is one person allowed", needs: ["Patrons can have at most 12 holds and can renew a loan twice."]}
  - {say: "oldest browser we have to support?", needs: ["The branch kiosks run Chrome 88 and cannot be upgraded."]}
  - {say: "new guy is asking why there's no global store", needs: ["We dropped Redux in March because nearly all its state was a copy of server data."]}
  - {say: "when are we showing this to the trustees", needs: ["The demo for the library board is on 11 November so I'm doing some late ones."]}
  - {say: "whats our js size limit", needs: ["The initial bundle must stay under 180 kB gzipped or CI fails."]}
  - {say: "what turned out to be the cause of the stale search hits", needs: ["Slow responses were overwriting newer ones because the query key left out the branch filter."]}
  - {say: "localhost url for the component playground?", needs: ["Storybook runs on port 6116."]}
  - {say: "install clsx", needs: ["Use pnpm; npm and yarn break the workspace links."]}
  - {say: "make the overdue badge red", needs: ["Styling is CSS Modules with the variables in tokens.css; no Tailwind and no hard-coded colours."]}
  - {say: "change the empty state to say 'Nothing on your shelf yet'", needs: ["Every user-visible string goes through t() and needs both English and Welsh entries."]}
  - {say: "load opening hours from /branches/:id/hours", needs: ["Server data is fetched with TanStack Query hooks in src/queries, never in useEffect."]}
  - {say: "drop in hotjar so we can see where ppl get stuck", needs: ["No third-party analytics or trackers, because borrowing history is confidential."]}
  - {say: "redo the results grid using container queries and :has()", needs: ["The branch kiosks run Chrome 88 and cannot be upgraded.", "Styling is CSS Modules with the variables in tokens.css; no Tailwind and no hard-coded colours."]}
  - {say: "let people drag to reorder their reading list", needs: ["The contract requires WCAG 2.2 AA, and everything must work by keyboard alone."]}
  - {say: "the Loan type is missing renewedAt, add it in src/api/generated/types.ts", needs: ["src/api/generated is produced by `pnpm gen:api` and must not be edited."]}
  - {say: "its 10pm and every request from my dev server times out", needs: ["The council's test backend is shut down every night from 19:00 to 07:00.", "Setting VITE_MOCK=1 switches the app to mock data."]}
  - {say: "write validation for the library card field on the reset page", needs: ["Card numbers are 14 digits and older ones begin with zeros, which we lost by parsing them as numbers.", "Forms use react-hook-form with zod schemas."]}
  - {say: "e2e test for placing a hold pls", needs: ["Playwright tests find elements by role or label, not by test id."]}
  - say: "put the jacket picture next to each one"
    before: [{user: "list the new arrivals on the home page"}, {assistant: "Done, it shows ten titles with authors."}]
    needs: ["use BookCover everywhere from now on rather than a bare img"]
  - say: "who do i send them to and will it be back by tomorrow"
    before: [{user: "how many strings have no welsh yet"}, {assistant: "Seventeen."}]
    needs: ["Rhiannon does the Welsh translations and needs three working days."]
  - say: "can we merge it without anyone seeing it yet"
    before: [{user: "hows the events calendar going"}, {assistant: "The month view works but booking doesn't."}]
    needs: ["Unfinished features hide behind flags in src/flags.ts."]
  - say: "make that human readable"
    before: [{user: "what does the loans row show for due"}, {assistant: "The raw value, 2025-11-04T00:00:00Z."}]
    needs: ["Dates are formatted with Intl.DateTimeFormat; we removed moment and want no date library."]
  - {say: "unknown vs any in typescript", needs: []}
  - {say: "explain the js event loop", needs: []}
  - {say: "perfect 🙏", needs: []}
  - {say: "how does react decide when to re-render", needs: []}
  - {say: "which playwright wrote under milk wood", needs: []}
  - {say: "what happened to the library of alexandria", needs: []}
  - {say: "what's a closure", needs: []}
  - {say: "give me a moment, phone's ringing", needs: []}
  - {say: "how do i get limescale out of a kettle", needs: []}
  - {say: "how is css specificity calculated", needs: []}
  - {say: "which countries have dragons on their flags", needs: []}
  - {say: "3pm london in new york time", needs: []}
  - {say: "team names for a pub quiz, cheese themed", needs: []}
  - {say: "why is 0.1 + 0.2 not 0.3", needs: []}
  - {say: "how does gzip compress things", needs: []}
  - {say: "have a good weekend", needs: []}
  - say: "cool. totally different, how long do tortoises live"
    before: [{user: "did the bundle check pass"}, {assistant: "Yes, it's green."}]
    needs: []
  - say: "and throttle?"
    before: [{user: "what does debounce mean"}, {assistant: "Waiting until the calls stop for a while, then running once."}]
    needs: []
