"""The vocabularies by which `paper_check` tells papers from other texts. All are in lower case."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ENGLISH_FUNCTION_WORDS = _words(
    "the of and to in a is are was were that for with as by on at from it this we be or an which have has"
)
# These are the commonest words of French, Spanish, Portuguese, Italian, German, Dutch and Scandinavian.
FOREIGN_FUNCTION_WORDS = _words(
    "de la le les des du un une est el los las en que del por para con da dos em um uma di il che della der "
    "die das und ist von mit den zu het een och att og av af som til"
)
PERSONAL_WORDS = _words("i me my you your she he her him his please")
GROCERY_WORDS = _words(
    "milk egg eggs bread butter cheese flour sugar salt pepper rice pasta coffee tea juice apples bananas "
    "onion onions garlic tomatoes potatoes carrots lemon chicken beef yogurt yoghurt cereal soap shampoo buy"
)
# These words of lorem ipsum are rare or absent in real Latin.
FILLER_WORDS = _words(
    "lorem ipsum dolor amet consectetur consectetuer adipiscing elit eiusmod tempor incididunt labore dolore "
    "aliqua veniam nostrud ullamco laboris aliquip commodo consequat duis aute irure cillum pariatur "
    "vestibulum pellentesque curabitur vivamus fusce donec mauris aenean phasellus suspendisse maecenas "
    "nullam praesent quisque morbi proin aliquam tincidunt malesuada fringilla sollicitudin "
    "porttitor faucibus blandit dapibus sagittis pulvinar ultricies ultrices eleifend hendrerit venenatis "
    "egestas feugiat rhoncus tristique nibh nisl ligula lectus tellus purus risus metus augue sapien"
)
# This matches the stem of a word that papers use, in the sciences and the humanities.
RESEARCH_WORD = re.compile(
    r"abundan|accura|algorith|analy[sz]|approach|approximat|argu[em]|article|assess|associat|assum|asymptot"
    r"|bound|calculat|characteri|classif|clinic|coefficient|cohort|compar|comput|concept|conclu|conjectur"
    r"|construct|context|correlat|criti|data|defin|demonstrat|densit|deriv|describ|detect|determin|develop"
    r"|diagnos|discourse|distribut|dynamic|effect|empiric|equation|essay|estimat|evaluat|eviden|evol|examin"
    r"|experiment|explor|factor|finding|finite|formal|framework|function|generali|histor|hypothes|identif"
    r"|implement|implicat|indicat|induc|infer|influenc|interact|interpret|introduc|investigat|literature"
    r"|measur|mechanism|method|model|novel|observ|optim|paper|paramet|participant|patient|pattern|perform"
    r"|phenomen|population|predict|probab|problem|process|proof|propert|propos|prove|quanti|relat|represent"
    r"|research|result|reveal|review|sampl|scholar|scien|signific|simulat|solution|species|statisti|structur"
    r"|stud[yi]|suggest|survey|synthe|system|techni|theor|treatment|trial|valid|varia"
    r"|author|chapter|consider|discuss|establish|obtain|present|provid|report|show|chemi|genet|molecul|physi"
)
# Each pattern matches the stock phrases of one kind of everyday document.
_PHRASES = {
    "a recipe": (
        r"ingredients|preheat|tablespoons?|teaspoons?|tbsp|tsp|cups? (?:of )?(?:flour|sugar|milk|water|rice)"
        r"|serves \d|servings|simmer|stir|whisk|bake|chopped|pinch of|saucepan|season with|until golden"
        r"|(?:prep|cook|cooking) time|drain|garnish|batter|knead|oven|frying pan|serve (?:with|hot|warm)"
    ),
    "the minutes or agenda of a meeting": (
        r"minutes of|meeting minutes|attendees|present(?=:)|absent(?=:)|apologies|called to order|agenda"
        r"|action items?|next meeting|adjourned|seconded|motion (?:carried|passed)|matters arising|quorum"
        r"|(?:any )?other business|treasurer|the chair|(?:previous|last) meeting|meeting (?:closed|opened)"
    ),
    "an invoice or a receipt": (
        r"invoice(?: number| no| date)?|bill(?:ed)? to|ship to|sub-?total|(?:amount|total|balance) due"
        r"|due date|payment terms|unit price|qty|vat|iban|purchase order|payable|sales tax|receipt"
        r"|account number|thank you for your (?:business|order|purchase)"
    ),
    "a curriculum vitae": (
        r"curriculum vitae|(?:work|professional|teaching|research) experience"
        r"|employment(?: history)?(?=[:\n])"
        r"|education(?=[:\n])|skills(?=[:\n])|languages(?=[:\n])|awards(?=[:\n])|date of birth|nationality"
        r"|(?:selected )?publications(?=[:\n])|research interests|(?:references|referees) available|hobbies"
        r"|\d{4} ?(?:[-–]|to) ?(?:present|now)|ph\.?d\.? in|[bm]\.?sc|postdoctoral|fluent|linkedin"
    ),
    "a contract or terms of use": (
        r"this agreement|the parties|hereby|hereinafter|shall not be liable|terms and conditions"
        r"|the (?:tenant|landlord|licensee|licensor|employee)|indemnify|in witness|written notice"
        r"|governing law|privacy policy"
    ),
    "a letter to or from a journal": (
        r"dear (?:editors?|dr|prof|reviewers?)|(?:yours )?sincerely|(?:kind|best) regards"
        r"|our manuscript"
        r"|thank the reviewers?|for (?:your )?consideration|under consideration|please find|reviewer #?\d"
    ),
}
DOCUMENT_PHRASES = {kind: re.compile(rf"\b(?:{phrases})\b") for kind, phrases in _PHRASES.items()}
# This matches a whole title that names an everyday document, such as "Shopping list for Saturday".
DOCUMENT_TITLE = re.compile(
    r"(?i)\W*(?:(?:my|weekly) )?(?:(?:shopping|grocery|packing|to.?do) list(?: for \w+)?|groceries"
    r"|invoice(?: (?:no\.? ?|#)?[\w-]*\d)?|receipt|curriculum vitae|cv|meeting (?:minutes|notes)|agenda"
    r"|lorem ipsum)\W*"
)
