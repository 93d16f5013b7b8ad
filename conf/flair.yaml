# How flair becomes a country. A file of the same shape, named by groups.flair_rules, adds to this one.

# Subreddits where flair states the author's country. The value is the scope: the country whose
# regions and abbreviations come first there, or "world".
subreddits:
  europe: world
  AskEurope: world
  YUROP: world
  AskBalkans: world
  AskTheWorld: world
  AskAnAmerican: US
  AskAmericans: US
  AskUK: GB
  AskABrit: GB
  unitedkingdom: GB
  canada: CA
  AskACanadian: CA
  AskAnAustralian: AU

# Words that may stand beside a place without changing what the flair says.
filler: [the, of, from, and, born, raised, native, proud, citizen, north, south, east, west, northern, southern,
  eastern, western, central, upstate, state, city, republic, kingdom, europe, european, union, eu]

# Names of places that are just as often something else. Alone, only a state among them resolves, in its scope.
ambiguous: [jersey, chad, jordan, victoria, reading, nice, mobile, split, phoenix, charlotte, aurora, man,
  north america, north american, south america, south american, central america, central american,
  united states of europe]

# Names beyond those of ISO 3166 and GeoNames.
names:
  US: [usa, us, u s, u s a, america, american, united states, murica, nyc, dc, washington dc, socal, norcal,
    new england, midwest, pacific northwest, pnw, bay area, texan, californian, new yorker, floridian]
  GB: [uk, u k, britain, great britain, british, brit, briton, england, english, scotland, scottish, scot,
    wales, welsh, cymru, northern ireland, northern irish, yorkshire, londoner]
  CA: [canadian, canuck, quebecois, newfoundland]
  AU: [australian, aussie, straya, nsw]
  NZ: [aotearoa, kiwi, new zealander]
  IE: [irish, eire]
  DE: [german, deutschland, bavaria, bavarian, saxony, lower saxony, north rhine westphalia, hesse]
  FR: [french, brittany, normandy, corsica]
  NL: [dutch, holland, nederland]
  BE: [belgian, flanders, wallonia, belgie, belgique]
  ES: [spanish, spaniard, espana, catalonia, catalunya, andalusia]
  PT: [portuguese]
  IT: [italian, italia, lombardy, tuscany, sicily, sardinia]
  CH: [swiss, schweiz, suisse]
  AT: [austrian, osterreich]
  SE: [swedish, swede, sverige]
  NO: [norwegian, norge]
  DK: [danish, dane, danmark]
  FI: [finnish, finn, suomi]
  IS: [icelandic]
  PL: [polish, polska]
  CZ: [czech]
  SK: [slovak]
  HU: [hungarian, magyarorszag]
  RO: [romanian, transylvania]
  BG: [bulgarian]
  GR: [greek, hellas]
  HR: [croatian, hrvatska]
  RS: [serbian]
  SI: [slovenian]
  BA: [bosnia, bosnian]
  EE: [estonian, eesti]
  LV: [latvian]
  LT: [lithuanian]
  UA: [ukrainian, kiev, odessa]
  RU: [russia, russian, st petersburg]
  PS: [palestine, palestinian]
  TR: [turkey, turkish]
  IN: [indian]
  BR: [brazilian, brasil]
  MX: [mexican]
