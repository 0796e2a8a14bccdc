# Model-written and model-labelled. Each is sent after /remind on Wednesday 5 August 2026 at 10:00.
# `due` is when it first comes, and for a repeat when it comes next. `days` and `time` are one right rewording.
- {text: "morgen um 14 Uhr den Zahnarzt anrufen", task: den Zahnarzt anrufen, due: ["2026-08-06 14:00"], days: tomorrow, time: "14:00"}
- {text: "on Christmas Eve at 6pm to hide the presents", task: hide the presents, due: ["2026-12-24 18:00"], days: "2026-12-24", time: "18:00"}
- {text: "todos los lunes a las 18:00 sacar la basura", task: sacar la basura, due: ["2026-08-10 18:00", "2026-08-17 18:00"], days: every Monday, time: "18:00"}
- {text: "two days before 20 August at 10am to buy a card", task: buy a card, due: ["2026-08-18 10:00"], days: "2026-08-18", time: "10:00"}
- {text: "twenty minutes before 3pm today to join the call", task: join the call, due: ["2026-08-05 14:40"], days: "2026-08-05", time: "14:40"}
- {text: "demain à 9h30 appeler le garage", task: appeler le garage, due: ["2026-08-06 09:30"], days: tomorrow, time: "09:30"}
- {text: "on Halloween at 4pm to carve the pumpkin", task: carve the pumpkin, due: ["2026-10-31 16:00"], days: "2026-10-31", time: "16:00"}
- {text: "the day before 1 October at 8pm to read the meter", task: read the meter, due: ["2026-09-30 20:00"], days: "2026-09-30", time: "20:00"}
- {text: "on New Year's Day at noon to ring Oda", task: ring Oda, due: ["2027-01-01 12:00"], days: "2027-01-01", time: "12:00"}
- {text: "when the match is over to ring Tomas", task: ring Tomas, due: [], days: "", time: ""}
