"""What the generated authors say: shared sentence frames, and each side's planted expressions."""

# Each slot's ordinary fillers, used by everyone.
FILLERS = {
    "person": [
        "friend", "brother", "sister", "boss", "cousin", "teacher", "landlord", "partner", "uncle", "doctor",
        "colleague", "aunt", "coach", "nephew",
    ],
    "thing": [
        "ticket", "jacket", "laptop", "ladder", "camera", "bicycle", "blanket", "phone", "guitar", "lamp",
        "notebook", "basket", "mirror", "kettle", "umbrella", "suitcase",
    ],
    "food": ["soup", "pasta", "rice", "bread", "apples", "cheese", "noodles", "salad", "pancakes", "coffee"],
    "place": [
        "the library", "the station", "the office", "the market", "the old bridge", "the museum", "the park",
        "the school", "the hospital", "the beach", "the bakery", "the town hall",
    ],
    "time": [
        "last week", "this morning", "on Monday", "after work", "in the evening", "before lunch", "at night",
        "last year", "on Friday", "in the spring", "two days ago", "at noon",
    ],
    "mood": ["happy", "tired", "worried", "surprised", "bored", "calm", "nervous", "upset", "curious", "proud"],
    "payee": ["the bank", "the garage", "the dentist", "the plumber", "the vet", "the gym", "the agency"],
    "whose": ["my", "our", "your", "her", "his", "their"],
    "which": ["a", "the", "that", "my", "your", "this", "their", "another", "her"],
    "kind": ["new", "cheap", "small", "heavy", "broken", "blue", "spare", "fancy", "dusty", "green", "big"],
    "taste": ["fresh", "warm", "cheap", "homemade", "leftover", "cold", "decent", "good", "stale", "free"],
    "got": ["bought", "found", "borrowed", "lost", "sold", "fixed", "dropped", "ordered", "returned", "packed"],
    "ate": ["shared", "made", "ordered", "brought", "tried", "wanted", "served", "had"],
    "met": ["met", "called", "saw", "helped", "visited", "thanked", "asked", "followed"],
    "near": ["near", "behind", "outside", "at", "by", "opposite", "beside", "past"],
    "we": ["I", "we", "they", "she", "he", "someone", "everybody"],
    "age": ["old", "new", "poor", "dear", "lovely", "busy", "clever", "kind"],
    "sum": ["half of it", "a small fortune", "some money", "quite a bit", "the rest", "a lot"],
    "opener": ["Honestly,", "Well,", "Apparently", "I think", "Of course", "Anyway,", "To be fair,", "I heard that"],
}  # fmt: skip

FRAMES = [
    "{we} {got} {which} {kind} {thing} {time}.",
    "{opener} {whose} {age} {person} {got} {which} {thing}.",
    "{we} {met} {whose} {age} {person} {near} {place}.",
    "{opener} {we} {ate} {taste} {food} {time}.",
    "{whose} {age} {person} was {mood} {time}.",
    "why was there {which} {kind} {thing} {near} {place}?",
    "{we} owed {payee} {sum} for {which} {kind} {thing}.",
    "{opener} {we} paid {payee} {sum} {time}.",
    "{we} felt {mood} because {whose} {person} {ate} {taste} {food}.",
    "{we} {ate} {taste} {food} {near} {place} {time}.",
    "does anyone know if {whose} {age} {person} {got} {which} {kind} {thing}?",
    "{opener} {we} seemed {mood} when {payee} wanted {sum}.",
    "{time} {we} waited {near} {place} with {which} {kind} {thing}.",
    "it was odd that {we} {met} {whose} {person} and looked {mood}.",
]

# For each side, the planted expressions and the slots that they fill.
PLANTED = {
    "target": {
        "mom": "person",
        "neighbor": "person",
        "roommate": "person",
        "flashlight": "thing",
        "stroller": "thing",
        "sweater": "thing",
        "candy": "food",
        "zucchini": "food",
        "stoked": "mood",
        "Uncle Sam": "payee",
        "the parking lot": "place",
        "the gas station": "place",
        "on the weekend": "time",
        "last fall": "time",
    },
    "reference": {
        "mum": "person",
        "neighbour": "person",
        "flatmate": "person",
        "torch": "thing",
        "pram": "thing",
        "jumper": "thing",
        "biscuits": "food",
        "courgettes": "food",
        "knackered": "mood",
        "the taxman": "payee",
        "the car park": "place",
        "the high street": "place",
        "a fortnight ago": "time",
        "over the moon": "mood",
    },
}

# Each decoy is frequent and one-sided, and must not pass for a side's own wording.
BOT_LINE = "kindly reflair this submission, as {whose} {person} {got} {which} {thing} {time}."
COPIED_PARAGRAPH = (
    "Behold the mighty wombat of destiny, for it fears no spreadsheet. "
    "Legends say the velvet walrus trained it in secret."
)
CATCHPHRASE = "zounds and gadzooks"
DECOY_WORDS = [
    "kindly",
    "reflair",
    "submission",
    "wombat",
    "spreadsheet",
    "walrus",
    "velvet",
    "zounds",
    "gadzooks",
]

FLAIRS = {
    "target": ["United States of America", "USA", "Texas", "Florida", "NYC", "Ohio", "🇺🇸", "Seattle, WA"],
    "reference": [
        "United Kingdom",
        "England",
        "Scotland",
        "Canada",
        "Ontario",
        "Australia",
        "Wales",
        ":flag-au:",
    ],
    "neither": ["Germany", "France", "Sweden", "Poland", "UK -> US", "Earth", "living in Spain"],
}
