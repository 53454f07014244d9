language: de
notes:
  - Der Chor „Liedertafel Auerbach“ hat 34 Mitglieder; Henrike ist die Vorsitzende.
  - Geprobt wird mittwochs um 19:30 Uhr im Gemeindehaus St. Veit.
  - Der Jahresbeitrag beträgt 84 Euro, für Studierende die Hälfte.
  - Ausgaben über 200 Euro muss Kassenwart Bernd vorher freigeben.
  - Rundmails gehen immer per BCC raus, und wir duzen uns.
  - Das Adventskonzert ist am 7. Dezember um 17 Uhr in der Stadtkirche, Eintritt frei.
  - Wir haben nur drei Tenöre, deshalb keine Stücke mit geteilten Männerstimmen.
  - Zur Mitgliederversammlung muss laut Satzung vier Wochen vorher schriftlich eingeladen werden.
  - Den Schlüssel zum Notenschrank hat Waltraud.
  - Familie Özdemir möchte auf keinen Fotos im Internet erscheinen.
conversations:
  - - user: "was schenkt man zum 80.? Ist für unseren Bass Günther. Er sitzt seit dem Sommer im Rollstuhl, kommt aber zu jeder Probe und jedem Ausflug mit."
    - assistant: "Ein Ständchen und ein Album aus seinen Chorjahren wären sehr persönlich."
    - user: "schön, machen wir. Mit Busreisen Kranich fahren wir übrigens nie wieder, die haben uns zwei Stunden stehen lassen."
    - assistant: "Verstanden, nicht mehr mit Kranich."
  - - user: "wie hoch war die GEMA-Rechnung letztes Jahr"
    - assistant: "Dazu habe ich nichts gespeichert."
turns:
  - {say: "was zahlt ne studentin bei uns", needs: ["Der Jahresbeitrag beträgt 84 Euro, für Studierende die Hälfte."]}
  - {say: "wer kann mir aufschließen, ich muss an die partituren", needs: ["Den Schlüssel zum Notenschrank hat Waltraud."]}
  - {say: "mit welcher firma hatten wir damals den ärger bei der fahrt", needs: ["Mit Busreisen Kranich fahren wir übrigens nie wieder, die haben uns zwei Stunden stehen lassen."]}
  - {say: "schreib allen dass es diese woche ausfällt, dirigent ist krank", needs: ["Rundmails gehen immer per BCC raus, und wir duzen uns.", "Geprobt wird mittwochs um 19:30 Uhr im Gemeindehaus St. Veit."]}
  - {say: "Schlag mir fünf Frühlingslieder für uns vor", needs: ["Wir haben nur drei Tenöre, deshalb keine Stücke mit geteilten Männerstimmen."]}
  - {say: "plan uns eine tagesfahrt nach bamberg", needs: ["Er sitzt seit dem Sommer im Rollstuhl, kommt aber zu jeder Probe und jedem Ausflug mit.", "Mit Busreisen Kranich fahren wir übrigens nie wieder, die haben uns zwei Stunden stehen lassen.", "Der Chor „Liedertafel Auerbach“ hat 34 Mitglieder; Henrike ist die Vorsitzende."]}
  - {say: "ich bestell jetzt das e-piano für 650", needs: ["Ausgaben über 200 Euro muss Kassenwart Bernd vorher freigeben."]}
  - {say: "text fürs plakat zu unserem weihnachtsauftritt bitte", needs: ["Das Adventskonzert ist am 7. Dezember um 17 Uhr in der Stadtkirche, Eintritt frei.", "Der Chor „Liedertafel Auerbach“ hat 34 Mitglieder; Henrike ist die Vorsitzende."]}
  - {say: "stell das gruppenbild vom sommerfest auf die homepage", needs: ["Familie Özdemir möchte auf keinen Fotos im Internet erscheinen."]}
  - say: "bis wann muss das dann raus?"
    before: [{user: "die jahreshauptversammlung legen wir auf den 20. märz"}, {assistant: "Gut. Soll ich die Einladung entwerfen?"}]
    needs: ["Zur Mitgliederversammlung muss laut Satzung vier Wochen vorher schriftlich eingeladen werden."]
  - say: "und für alle zusammen?"
    before: [{user: "was kostet so ne schwarze chormappe"}, {assistant: "Etwa 5 Euro pro Stück."}]
    needs: ["Der Chor „Liedertafel Auerbach“ hat 34 Mitglieder; Henrike ist die Vorsitzende."]
  - {say: "super, danke dir", needs: []}
  - {say: "unterschied zwischen dur und moll?", needs: []}
  - {say: "wer waren nochmal die drei tenöre, pavarotti und?", needs: []}
  - {say: "wie entsteht ebbe und flut", needs: []}
  - {say: "was bedeutet fermate", needs: []}
  - {say: "wie krieg ich rotwein aus dem teppich", needs: []}
  - {say: "seit wann gibts den euro als bargeld", needs: []}
  - {say: "moin, na wie gehts", needs: []}
  - say: "was anderes: wie hoch ist die zugspitze"
    before: [{user: "die probe gestern war zäh"}, {assistant: "Woran lag es denn?"}]
    needs: []
