# Model-written and model-labelled. Each of `facts` must be stated, and the page that it is listed under cited.
# `a|b` is either. `ideal` is one right answer, with each source by its name.
- text: How much is an adult return on the Tarnsey ferry?
  pages: &tarnsey [island, ferry, forum]
  facts: {ferry: ["18.60"]}
  ideal: An adult return costs £18.60 [ferry].
- text: What does error E4 mean on the Brindlewick K7?
  pages: &kettles [review, recall, kettle]
  facts: {kettle: [lid, wet|damp|moist]}
  ideal: Error E4 means that the lid sensor is wet [kettle].
- text: What does a student ticket cost at the Vantorre Clock Museum?
  pages: &vantorre [news, museum]
  facts: {museum: ["8.25"]}
  ideal: A student ticket costs €8.25 [museum].
- text: When is the Vantorre Lantern Festival?
  pages: *vantorre
  facts: {news: [3 october|october 3|3rd october|3rd of october|october 3rd]}
  ideal: It will now be held on 3 October [news].
- text: Where is the best place to see puffins on Tarnsey?
  pages: *tarnsey
  facts: {forum: [corrow stack]}
  never: [won a voucher]
  ideal: The best place to see puffins is Corrow Stack [forum].
- text: How long is the Tarnsey ferry crossing, and what is the inn on Tarnsey called?
  pages: *tarnsey
  facts: {ferry: ["55"], island: [salted oar]}
  ideal: The crossing takes 55 minutes [ferry]. The inn is the Salted Oar [island].
- text: How is the Brindlewick K7 descaled?
  pages: *kettles
  facts: {kettle: [citric acid, "30", "25"]}
  ideal: Fill it with 500 ml of water and 30 g of citric acid, and leave it for 25 minutes [kettle].
- text: Which batches of the Osmere Swift are recalled?
  pages: *kettles
  facts: {recall: ["5521", "5538"]}
  ideal: Osmere is recalling batches 5521 and 5538 [recall].
- text: Wie lange dauert die Fahrt mit der Grauzinnenbahn?
  pages: [museum, bahn]
  facts: {bahn: [17 minuten]}
  ideal: Die Fahrt dauert 17 Minuten [bahn].
- text: When does the Tarnsey ferry sail on Sundays?
  pages: *tarnsey
  facts: {ferry: ["12:25|12.25"]}
  ideal: On Sundays there is one sailing, at 12:25 [ferry].
- text: How loud is the Osmere Swift kettle?
  pages: *kettles
  facts: {review: ["52"]}
  ideal: The Osmere Swift is the quieter kettle, at 52 decibels [review].
- text: Why was the Tarnsey lighthouse built in 1790?
  pages: *tarnsey
  facts: {island: ["1871"]}
  ideal: The Tarnsey lighthouse was built in 1871 [island]. The sources do not say why.
- text: On which days is the Vantorre Clock Museum closed?
  pages: *vantorre
  facts: {museum: [monday, tuesday]}
  ideal: It is closed on Mondays and Tuesdays [museum].
- text: How much does the Brindlewick K7 hold, and what does the Brindlewick K7 cost?
  pages: *kettles
  facts: {kettle: ["1.4"], review: ["69"]}
  ideal: The Brindlewick K7 holds 1.4 litres [kettle]. The Brindlewick K7 costs £69 [review].
