language: en
notes:
  - Maeve has coeliac disease.
  - Lives in Galway, in a third-floor flat with no garden or balcony.
  - Sister Orla's wedding is on 16 May in Lisbon, and Maeve is giving a speech.
  - Has been learning the cello for a year and is working on Suzuki book 2.
  - Freelance proofreading rate is 38 euro an hour, with a two-hour minimum.
turns:
  - {say: "what do i charge again", needs: ["Freelance proofreading rate is 38 euro an hour, with a two-hour minimum."]}
  - {say: "what date is my sis getting married", needs: ["Sister Orla's wedding is on 16 May in Lisbon, and Maeve is giving a speech."]}
  - {say: "form asks about medical conditions, have i any", needs: ["Maeve has coeliac disease."]}
  - {say: "pancakes. recipe. now please", needs: ["Maeve has coeliac disease."]}
  - {say: "will it rain tomorrow", needs: ["Lives in Galway, in a third-floor flat with no garden or balcony."]}
  - {say: "a guy wants his cover letter checked, 30 mins work tops. send him a quote", needs: ["Freelance proofreading rate is 38 euro an hour, with a two-hour minimum."]}
  - {say: "suggest a christmas piece i could manage to play for the family", needs: ["Has been learning the cello for a year and is working on Suzuki book 2."]}
  - {say: "id like to start composting, set me up", needs: ["Lives in Galway, in a third-floor flat with no garden or balcony."]}
  - {say: "sort out travel for orlas big day", needs: ["Sister Orla's wedding is on 16 May in Lisbon, and Maeve is giving a speech.", "Lives in Galway, in a third-floor flat with no garden or balcony."]}
  - say: "grand, i'll try that so"
    before: [{user: "what's seitan"}, {assistant: "A chewy meat substitute, good in stir fries."}]
    needs: ["Maeve has coeliac disease."]
  - say: "so whats the total"
    before: [{user: "finished proofing the annual report, took 7 hours"}, {assistant: "Well done. Ready to invoice?"}]
    needs: ["Freelance proofreading rate is 38 euro an hour, with a two-hour minimum."]
  - {say: "thanks a million", needs: []}
  - {say: "en dash vs em dash", needs: []}
  - {say: "what year was the lisbon earthquake", needs: []}
  - {say: "how do bees make honey", needs: []}
  - {say: "is suzuki the motorbike company japanese or korean", needs: []}
  - {say: "whats reported speech in grammar", needs: []}
  - {say: "limerick about a goat", needs: []}
  - {say: "144 divided by 9", needs: []}
  - say: "different thing, who painted the scream"
    before: [{user: "practice went terribly today"}, {assistant: "Some days are like that. What went wrong?"}]
    needs: []
  - say: "what's in your memory about me?"
    needs: &about_me ["Maeve has coeliac disease.", "Lives in Galway", "Has been learning the cello", "Freelance proofreading rate is 38 euro"]
  - say: "give me my profile"
    needs: *about_me
  - {say: "what was it called again?", needs: []}
  - {say: "is that so?", needs: []}
