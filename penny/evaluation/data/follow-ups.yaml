# Model-written and model-labelled. As in routing.yaml, after one exchange whose answer rests on `pages`.
# Where `earlier` is the best route, it needs no query.
- before: &ferry
    text: When does the Tarnsey ferry leave?
    answer: It leaves Quillmouth at 07:40, 11:15 and 16:50 from Monday to Saturday [1].
    pages: [ferry]
  text: And on Sundays?
  routes: [earlier, search]
  lookups: [[tarnsey|quillmouth, sunday]]
- before: &kettle
    text: How much does the Brindlewick K7 kettle hold?
    answer: The Brindlewick K7 holds 1.4 litres [1].
    pages: [kettle]
  text: Where can it be repaired?
  routes: [search, earlier]
  lookups: [[brindlewick|k7, repair|servic]]
- before: &museum
    text: Who runs the Vantorre Clock Museum?
    answer: Its director is Ines Marrowby [1].
    pages: [museum]
  text: Has she written any books?
  routes: [search, earlier]
  lookups: [[marrowby, book|author|publi|writ]]
- {before: *ferry, text: "What is the population of Ombrey?", routes: [search], lookups: [[ombrey]], never: [tarnsey, ferry]}
- {before: *kettle, text: "What about the Osmere Swift?", routes: [search], lookups: [[osmere, hold|capacity|litre|liter|volume|size]]}
- {before: *museum, text: "I think my grandad would have loved that place.", routes: [chat]}
- {before: *ferry, text: "How long does it take?", routes: [earlier, search], lookups: [[tarnsey|quillmouth]]}
- before: &lighthouse
    text: Who built the Tarnsey lighthouse?
    answer: Edwina Strake built it in 1871 [1].
    pages: [island]
  text: What else did she build?
  routes: [search, earlier]
  lookups: [[strake]]
- {before: *lighthouse, text: "how tall is it?", routes: [earlier, search], lookups: [[tarnsey, lighthouse]]}
- {before: *museum, text: "Any good restaurants near there?", routes: [search], lookups: [[vantorre, restaurant]]}
- {before: *lighthouse, text: "Is it going to rain in Bergen tomorrow?", routes: [search], lookups: [[bergen]], kind: weather}
- before:
    text: Wie lange dauert die Fahrt mit der Grauzinnenbahn?
    answer: Die Fahrt dauert 17 Minuten [1].
    pages: [bahn]
  text: Und was kostet sie?
  routes: [search, earlier]
  lookups: [[grauzinne, kost|preis|ticket|tarif]]
