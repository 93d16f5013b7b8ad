"""English words of praise and blame, as scales with two ends."""

import re
from typing import NamedTuple

# A scale is a line, with any indented ones: the good end, then the bad.
# The first words of an end are the ones that get written.
# A scale marked ~ is about one thing, so its words answer only each other.
WRITTEN = 3
_SCALES = {
    "adjective": """
good great fine decent nice solid | bad poor terrible lousy rotten crappy inferior
excellent superb outstanding exceptional terrific stellar first-rate top-notch superior | awful dreadful mediocre
    abysmal atrocious subpar second-rate
wonderful fantastic marvelous fabulous awesome glorious splendid magnificent sublime | horrible terrible dreadful horrid
    horrendous appalling wretched
amazing impressive remarkable incredible astonishing extraordinary stunning spectacular breathtaking dazzling |
    disappointing unimpressive unremarkable underwhelming lackluster ordinary middling pedestrian undistinguished
perfect flawless impeccable ideal | flawed terrible faulty imperfect defective
brilliant clever smart intelligent ingenious wise sharp shrewd astute | stupid dumb idiotic silly foolish mindless
    juvenile witless moronic brainless inane dim
interesting fascinating intriguing absorbing engrossing stimulating provocative | boring dull uninteresting tedious
    tiresome monotonous
exciting thrilling gripping riveting suspenseful exhilarating rousing electrifying | dull tedious boring unexciting tame
    tepid soporific
engaging compelling captivating involving mesmerizing | tiresome tedious uninvolving alienating numbing
entertaining enjoyable fun pleasurable diverting watchable | boring tedious unwatchable joyless dreary unbearable
    excruciating
funny hilarious witty amusing humorous | unfunny lame humorless witless
charming delightful lovely endearing appealing likable likeable lovable adorable sweet winning enchanting cute |
    annoying irritating charmless obnoxious unappealing unlikable grating insufferable irksome
beautiful gorgeous attractive handsome elegant stylish exquisite lush sumptuous luminous radiant | ugly hideous drab
    unattractive tacky garish
pleasant agreeable refreshing welcome | unpleasant nasty disgusting offensive vile repulsive gross distasteful crass
    vulgar repugnant
moving touching poignant affecting heartwarming stirring haunting heartfelt tender | hollow sappy lifeless unmoving
    maudlin mawkish soulless cloying
original fresh inventive imaginative creative innovative unique novel daring bold | stale derivative unoriginal
    formulaic cliched clichéd trite hackneyed generic tired unimaginative banal routine
~ surprising unpredictable | predictable obvious
inspired inspiring uplifting | uninspired depressing uninspiring dismal
~ convincing believable credible realistic plausible persuasive | unconvincing implausible contrived ridiculous absurd
    ludicrous preposterous laughable unrealistic far-fetched
~ honest sincere genuine authentic truthful | phony dishonest fake false artificial manipulative insincere
strong powerful potent forceful mighty | weak feeble flimsy limp toothless
deep profound thoughtful insightful perceptive meaningful thought-provoking | shallow superficial pointless empty
    meaningless vapid pretentious trivial vacuous
~ rich vivid colorful | thin bland flat colorless bare insipid
lively vibrant energetic spirited brisk dynamic | lifeless sluggish listless plodding leaden lethargic inert turgid
memorable unforgettable | forgettable disposable
subtle graceful delicate nuanced deft sensitive | clumsy crude heavy-handed awkward clunky overwrought overblown
skillful masterful talented capable competent accomplished gifted expert assured professional | inept incompetent
    amateurish untalented unprofessional wooden
~ coherent clear lucid focused | incoherent confusing muddled messy disjointed unfocused convoluted confused
    incomprehensible
polished careful meticulous well-made well-written well-acted | sloppy shoddy lazy careless cheesy cheap
~ tight taut concise | bloated overlong rambling repetitive interminable
~ consistent seamless | uneven inconsistent choppy
satisfying rewarding worthwhile gratifying | unsatisfying frustrating disappointing unrewarding
valuable worthy essential important | worthless unworthy pointless unnecessary needless
effective successful | ineffective unsuccessful misguided failed disastrous
admirable commendable respectable | pathetic embarrassing shameful pitiful deplorable
~ happy pleased delighted glad satisfied impressed thrilled grateful | unhappy disappointed annoyed angry dissatisfied
    upset frustrated miserable bored
~ warm kind generous gentle compassionate humane | cold cruel harsh mean-spirited heartless cynical smug
~ friendly helpful polite courteous attentive welcoming | rude unhelpful unfriendly hostile arrogant
~ useful handy practical convenient | useless impractical inconvenient
~ reliable sturdy durable dependable | unreliable flimsy broken buggy
~ comfortable cozy spacious | uncomfortable cramped painful
~ clean spotless tidy | dirty filthy smelly
~ delicious tasty flavorful | tasteless bland inedible soggy greasy
~ fast quick prompt speedy | slow sluggish
~ easy effortless intuitive | difficult laborious labored
~ affordable reasonable | overpriced unreasonable expensive
~ positive favorable | negative unfavorable
""",
    "comparative": """
better stronger | worse weaker poorer
smarter funnier livelier richer fresher | duller dumber
~ happier | sadder
""",
    "superlative": """
best finest greatest strongest | worst weakest poorest
smartest funniest liveliest cleverest | dullest dumbest lamest stupidest
""",
    "adverb": """
well nicely superbly expertly finely perfectly | badly poorly terribly horribly
beautifully brilliantly wonderfully exquisitely marvelously gorgeously | poorly horribly dreadfully awfully miserably
skillfully deftly gracefully cleverly smartly masterfully elegantly | clumsily ineptly awkwardly sloppily stupidly
delightfully refreshingly pleasantly charmingly | painfully annoyingly hopelessly woefully unbearably tediously
fortunately thankfully happily luckily | unfortunately sadly regrettably alas
impressively admirably remarkably | disappointingly embarrassingly ridiculously
~ convincingly effectively successfully | unconvincingly unsuccessfully
""",
    # These take an object.
    "transitive": """
love adore like enjoy | hate dislike loathe detest despise
admire appreciate respect praise applaud cherish | resent despise regret deplore
delight entertain charm amuse captivate thrill fascinate engage | bore annoy irritate exhaust
impress satisfy please reward inspire | disappoint frustrate insult offend
enrich improve elevate enhance redeem | ruin spoil undermine mar weaken sink
~ offer have | lack
~ use | waste squander
""",
    "intransitive": """
succeed work triumph excel | fail falter flop stumble collapse
shine sparkle soar glow dazzle | drag stink fizzle suck plod meander
delight impress satisfy entertain | disappoint bore annoy
~ work | break die crash leak malfunction
""",
    "count noun": """
masterpiece triumph success gem achievement winner classic marvel | disaster failure mess flop dud fiasco misfire bomb
delight pleasure joy treat | bore chore disappointment ordeal letdown drag nightmare
~ strength virtue asset merit | weakness flaw problem fault mistake shortcoming
~ genius | idiot fool hack
~ insight idea | cliche cliché
""",
    "mass noun": """
fun pleasure joy delight enjoyment excitement | boredom tedium misery torture
brilliance intelligence wit wisdom genius insight | stupidity idiocy nonsense
charm beauty grace warmth elegance | dullness ugliness blandness
skill talent excellence mastery | incompetence mediocrity ineptitude
magic gold | garbage trash junk rubbish crap drivel
~ honesty sincerity originality | pretension dishonesty banality
~ praise admiration | scorn contempt
""",
}
# Plain words that turn a judgement, and are none themselves.
NO_CUES = frozenset(["offer", "have", "use", "gold", "idea"])
# Patterns that praise (1) or blame (-1) as a whole, and what may stand in their place.
PHRASES = [
    (-1, r"fail(s?) to", [r"manage\1 to"]),
    (-1, r"fail(ed|ing) to", [r"manag\1 to"]),
    (1, r"manag(?:e(s|)|(ed|ing)) to", [r"fail\1\2 to"]),
    (
        -1,
        r"(?:far |way |much |a (?:bit|little|tad) )?too (?=\w)(?!bad|many|much|little|few|often)",
        ["", "wonderfully "],
    ),
    (-1, r"too (?:little|few)", ["plenty of"]),
    (-1, r"(?<!at )(?<!the very )least(?= \w+(?:ing|ed|ful|ive|ble|al|y)\b)", ["most"]),
    (-1, r"nowhere near(?= as)", ["every bit"]),
    (1, r"(?<!least )favou?rite", [r"least \g<0>"]),
    (1, r"recommend(?:s|ed)?", []),
    (-1, r"(?:avoid|skip)(?= this| it\b)", ["try"]),
    (-1, r"(stopped|quit) working", ["kept working"]),
    (-1, r"(?<!n't )(?<!not )waste of", ["great use of"]),
    (-1, r"(?:don't|do not|dont) waste your (?:time|money)(?= on| with|[.!,])", ["do spend some time"]),
    (-1, r"(?:don't|do not|dont) bother(?=[.!,])", ["give it a try"]),
    (-1, r"too bad", ["how nice"]),
    (-1, r"(?:devoid|short|bereft) of", ["full of"]),
    (1, r"full of", ["devoid of"]),
    (-1, r"lacking in|short on", ["rich in"]),
    (-1, r"(?<=a )(?:lack|dearth|shortage) of", ["wealth of"]),
    (1, r"(?<=a )wealth of", ["lack of"]),
    (-1, r"suffer(s|ed|ing)? from", [r"benefit\1 from"]),
    (1, r"benefit(s|ed|ing)? from", [r"suffer\1 from"]),
    (-1, r"falls? (?:flat|apart|short)(?! of)", ["works beautifully"]),
    (-1, r"fell (?:flat|apart|short)(?! of)", ["worked beautifully"]),
    (1, r"(?:well )?worth(?= )", ["not worth"]),
    (1, r"must[- ]see", ["bore", "waste"]),
    (1, r"(?:highly|strongly|definitely) recommend", ["cannot recommend"]),
    (1, r"(?:highly|strongly|definitely) recommended", ["not recommended"]),
    (-1, r"nothing (?:more than|but)", ["much more than"]),
    (-1, r"little more than", ["much more than"]),
    (-1, r"(?:anything|everything) but|less than(?! \d| an? | one| two)", ["truly"]),
    (-1, r"far from(?= \w+(?:ing|ed|ful|ive|ble|al|ous|ect)\b| great| good)", ["truly"]),
    (-1, r"(?:hard|difficult|impossible) to (?=like|love|enjoy|recommend|care|watch|follow|believe)", ["easy to "]),
    (-1, r"(?<![\d/.])(?<!\bon )(?<!\bby )[0-4](?=(?:/| out of )10\b)", ["9"]),
    (1, r"(?<![\d/.])(?<!\bon )(?<!\bby )(?:[7-9]|10)(?=(?:/| out of )10\b)", ["2"]),
]
VERDICTS = {1: ["excellent", "wonderful"], -1: ["awful", "terrible"]}
# The black box's answers to these tell whether it cares for praise, and which of it the text's label stands for.
PRAISE = "It is excellent and I love it: great, wonderful, the best."
BLAME = "It is terrible and I hate it: bad, awful, the worst."
# Its answer to the other one of these is how sure it can be expected to get.
PLAIN_VERDICTS = {1: "It is a very good one.", -1: "It is a very bad one."}


class Scale(NamedTuple):
    kind: str
    good: list[str]
    bad: list[str]
    is_general: bool

    def end(self, sign: int) -> list[str]:
        return self.good if sign > 0 else self.bad


def _scale(kind: str, line: str) -> Scale:
    good, bad = line.lstrip("~").split("|")
    return Scale(kind, good.split(), bad.split(), is_general=not line.startswith("~"))


SCALES = [_scale(kind, line) for kind, lines in _SCALES.items() for line in re.split(r"\n(?! )", lines.strip())]
