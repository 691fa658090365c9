# Words in the names of folders. A plural needs no entry of its own.

# A folder of many patients.
groups: [batch, campus, center, centre, clinic, cohort, delivery, department, dept, dump, extract,
  facility, hospital, inbox, part, region, shard, site, test, train, unit, ward]

# A part of one patient's record.
parts: [adm, admission, archive, cardiology, clinical, consult, consultation, correspondence, day,
  discharge, doc, document, enc, encounter, episode, file, hadm, history, html, imaging,
  inpatient, json, lab, letter, misc, new, note, nursing, old, oncology, operative, other,
  outpatient, pathology, pdf, procedure, progress, radiology, referral, report, result, rtf, scan,
  stay, summaries, summary, surgery, text, txt, visit]
