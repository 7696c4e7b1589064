# ruff: noqa: RUF001
"""The words that open a yes, and those that hedge one, by language. All are in lower case.

A language's yeses belong here only if its hedges do too, or its "yes, but" would pass for a yes.
"""

from typing import NamedTuple


class Language(NamedTuple):
    """Each field is a regular expression of alternatives.

    Attributes:
        yes: Words that mean yes whatever follows them.
        yes_alone: Words with other meanings too, which need punctuation or the end after them.
        hedges: Words that bring a condition, a contrast, a negation or a question, or that put the call
            off, point to another thing, or ask to leave things as they are.
    """

    yes: str
    yes_alone: str
    hedges: str


SPACED = {
    "English": Language(
        "yes|yeah|yep|yup|i confirm|i approve|i agree|go ahead|go for it|please (?:do it|proceed|go ahead)"
        "|sounds good|looks good|that's (?:right|correct|fine)",
        "(?:ok|okay|sure|alright)(?: please| go ahead| do it| proceed| thanks)?|y|confirm|confirmed|approve"
        "|approved|agreed|correct|absolutely|certainly|definitely|of course|do it|proceed|please do",
        # Conditions, contrasts, negations, doubts and questions, in that order.
        "if|unless|provided|providing|assuming|suppos(?:e|ing)|depend(?:s|ing)|(?:as|so) (?:long|soon) as"
        "|conditions?|conditional|contingent|subject to|in case|in the event|once|when|whenever|after"
        "|afterwards?|before|until|till|first|later|tomorrow|wait|hold|hang on|pause|otherwise"
        "|(?:one|a) (?:sec|second|moment|minute)|let me (?:think|check|see|ask)|think (?:about|it over)"
        "|check with|pending (?:my|your|the|a|approval)|upon|tonight|next (?:week|month|time)"
        "|but|however|though|tho|although|yet|except|excluding|apart from|aside from|other than|instead"
        "|rather|actually|whereas|only|just|without|(?:that|having) said|second thoughts?|other hand"
        "|minus|besides|save for|all bar|(?:something|someone|somewhere) else"
        "|the (?:second|latter|former) one|make (?:it|that)(?! so| happen| change| update)"
        "|(?:my|the|that|this|some|his|her|our) other|another|different"
        "|my mind|i meant?|scratch that|correction|sorry|oops|kidding|jk|wrong|incorrect|skip|forget"
        r"|typo|(?:leave|keep) (?:it|that|them|things)(?= ?(?:$|[,.!;])| (?:as|alone|be|then|please)\b)"
        r"|(?:to|ll) keep|leave \w+ \w+ alone|cancel that request"
        "|undo|ignore|disregard|revert|doubt|idk|dunno|whatever"
        r"|no|not|nope|nah|never|nevermind|nvm|neither|nor|none|nothing|cannot|\w*n't|stop|halt|abort"
        "|(?:do|does|did|ca|wo|is|are|was|were|have|has|ai|could|would|should|must)nt|decline|refuse"
        "|maybe|perhaps|possibly|probably|might|unsure|i guess|i think|hmm+|wonder(?:ing)?"
        "|questions?|whether|what(?:'s|s)?|how|why|where"
        "|(?:can|could|would|will|should|shall|may|do|does|did|is|are|am|was) (?:you|i|we|there|they)"
        "|(?:can|could|would|will|should|does|did) (?:it|that|this|the|my)"
        r"|(?<=[,.;:!] )(?:is|are|was|which|who)",
    ),
    "Spanish": Language(
        "sí|de acuerdo|confirmo|por supuesto",
        "si(?: por favor)?|claro(?: que sí)?|vale|dale|adelante",
        "pero|aunque|sin|sino|excepto|salvo|menos|si|siempre|mientras|con tal|cuando|antes|después|despues"
        "|hasta|primero|s[oó]lo|solamente|en (?:vez|lugar|caso)|mejor|esper[ae]|nunca|quiz[aá]s?|tal vez"
        "|condici[oó]n|qué|cu[aá]nto|cuándo|cómo|cuál|dónde|puedes?"
        "|ni|nada|ning[uú]n[oa]?|tampoco|otr[oa]s?|mañana|luego|más tarde|d[eé]j[ae]l[oa]",
    ),
    "Portuguese": Language(
        "sim|com certeza",
        "pode ser|certo",
        "mas|porém|contudo|entretanto|embora|exceto|se|caso|desde que|quando|depois|até|primeiro|só|apenas"
        "|somente|em vez|ao invés|n[aã]o|sem|talvez|aguarde|quanto|qual"
        "|nem|nenhuma?|outr[oa]s?|amanhã|mais tarde|deix[ae]",
    ),
    "French": Language(
        "oui|ouais|d'accord|je confirme|bien sûr",
        "allez-y|vas-y",
        "mais|cependant|pourtant|toutefois|par contre|sauf|s'ils?|à moins|pourvu|tant que|dès que|quand"
        "|lorsque|une fois|avant|après|d'abord|seulement|uniquement|plutôt|au lieu|en fait|attend(?:s|ez)"
        "|non|pas|jamais|sans|peut-être|est-ce|combien|pourquoi|(?:pouvez|pourriez)-vous"
        r"|ne|n'\w+|rien|aucune?|autres?|demain|plus tard|laissez?",
    ),
    "German": Language(
        "jawohl|einverstanden|ja (?:bitte|gerne?|klar|genau)|ich bestätige",
        "ja|gerne|genau|in ordnung",
        "aber|jedoch|allerdings|doch|sondern|obwohl|ausser|wenn|falls|sofern|solange|sobald|vorausgesetzt"
        "|sei denn|bevor|vorher|nachdem|erst|zuerst|nur|statt|anstatt|stattdessen|lieber|eigentlich"
        r"|warten?|moment|nein|nicht|kein\w*|ohne|vielleicht|wie|wann|warum|können sie|kannst du"
        "|nichts|niemals|weder|andere[mnrs]?|morgen|später|lass(?:en)?",
    ),
    "Italian": Language(
        "sì|va bene|confermo|d'accordo",
        "certamente",
        "ma|però|tuttavia|tranne|eccetto|purché|a meno|a patto|prima|dopo|soltanto|invece|anzi|aspett[ai]"
        "|senza|forse"
        "|mai|niente|nulla|nessun[oa]?|altr[oaie]|domani|più tardi|lasci(?:a|alo)?",
    ),
    "Dutch": Language(
        "jazeker|akkoord|ja graag",
        "graag",
        "maar|echter|hoewel|behalve|als|indien|mits|tenzij|zolang|zodra|voordat|nadat|eerst|alleen"
        "|in plaats|wacht|nee|niet|geen|zonder|misschien|hoe|hoeveel|wanneer"
        "|nooit|niets|niks|ander|straks",
    ),
    "Swedish, Danish and Norwegian": Language(
        "ja (?:tack|tak|takk)|javisst",
        "jepp",
        "men|fast|förutom|undtagen|unntatt|om|hvis|dersom|såvida|medmindre|innan|inden|før|först|først"
        "|bara|bare|kun|istället|stedet|vänta|vent|nej|nei|inte|ikke|kanske|måske|kanskje"
        "|aldrig?|inge[nt]|andra|ann[ae][nt]|ande[nt]|andre|imorgon|sen[ae]re",
    ),
    "Polish": Language(
        "potwierdzam|zgadzam się|tak (?:proszę|poproszę)",
        "tak|dobrze|oczywiście",
        "ale|lecz|jednak|chociaż|oprócz|jeśli|jeżeli|o ile|chyba|pod warunkiem|gdy|kiedy|zanim|najpierw"
        "|tylko|zamiast|(?:po|za)?czekaj|nie|bez|może|czy|ile"
        r"|nigdy|nic|żad\w{2,4}|inn(?:y|ą|e|ego|ej)|drug(?:i|ą|ie|iego)|jutro|później|potem",
    ),
    "Turkish": Language(
        "evet|onaylıyorum",
        "tamam|olur|tabii",
        r"ama|fakat|ancak|lakin|hariç|eğer|şayet|ise|\w{3,20}(?:[ıiuü]r|y)s[ae](?:n|nız|niz)?|şartıyla|önce|sonra"
        r"|sadece|yalnızca?|yerine|bekle\w*|hayır|değil|belki|m[ıiuü](?:s[ıiuü]n\w*)?|\w{2,20}m[ae]y[ıi]n|etme|yapma"
        r"|yok|hiç\w*|asla|diğer\w*|başka\w*|yarın|vazgeç\w*",
    ),
    "Indonesian": Language(
        "iya|setuju",
        "ya|baik|oke",
        "tapi|tetapi|namun|kecuali|jika|kalau|asal|asalkan|bila|sebelum|setelah|dulu|hanya|saja|tunggu"
        "|tidak|bukan|jangan|mungkin|apakah|berapa"
        r"|n?g?gak|enggak|belum|lain\w*|besok|nanti",
    ),
    "Vietnamese": Language(
        "vâng|đồng ý",
        "được|dạ",
        "nhưng|tuy nhiên|trừ|nếu|miễn là|khi|trước|chỉ|thay vì|đợi|chờ|khoan|không|đừng|chưa|bao nhiêu"
        "|khác|ngày mai|để sau|thôi",
    ),
    "Russian and Ukrainian": Language(
        "подтверждаю|підтверджую|согласен|согласна|да пожалуйста",
        "да|так|хорошо|конечно|давай(?:те)?|ок|добре|звісно",
        "но|а|однако|хотя|кроме|если|при условии|когда|пока|прежде|перед|после|сначала|только|вместо|лучше"
        r"|подожд\w+|стоп|нет|не|без|может|наверное|ли|сколько|как|почему"
        r"|але|проте|однак|крім|якщо|за умови|коли|після|спочатку|тільки|лише|замість|зачекай\w*|ні|чи"
        r"|ни\w{3,5}|ні\w{3,5}|друг\w{2,3}|інш\w{1,3}|завтра|потом|позже|потім|пізніше|остав\w+",
    ),
    "Arabic": Language(
        "نعم|موافق|أوافق",
        "أجل|تمام|حسنا",
        r"و?لكن\w*|بس|إلا|الا|إذا|اذا|إن|لو|ب?شرط|عندما|قبل|بعد|أولا|فقط|بدل\w*|انتظر|و?لا|ليس|ربما|هل|كم"
        "|لن|لم|(?:ال)?(?:آخر|أخرى)|غدا|لاحقا",
    ),
    "Hindi": Language(
        "हाँ|हां|जी हाँ|जी हां|haan",
        "ठीक है|जी",
        "लेकिन|मगर|पर|परंतु|किंतु|अगर|यदि|बशर्ते|जब|पहले|बाद|सिर्फ|केवल|बजाय|रुको|रुकिए|नहीं|मत|शायद|क्या"
        "|lekin|magar|par|agar|pehle|sirf|ruko|nahin?|mat|kya"
        "|ना|न|दूसर[ाीे]|कल|d(?:oo|u)sr[aie]|baad",
    ),
}

# Their hedges are found anywhere, since words are not set apart or take them as endings.
UNSPACED = {
    "Chinese": Language(
        "是的|好的|对的|對的|没问题|沒問題|我确认|我確認|我同意",
        "是|好|对|對|行|嗯|可以|确认|確認|确定|確定|同意|好啊|好吧",
        "但|不|可是|然而|却|卻|除|如果|若|假如|要是|万一|的话|的話|前提|条件|條件|只|仅|僅|先|之前|之后|之後"
        "|等|改成|改为|改為|换成|換成|别|別|没有|沒有|算了|其实|其實|也许|可能|吗|嗎|呢|么|麼|多少|是否|能否"
        "|没(?!问题|错)|沒(?!問題|錯)|勿|另|其他|其它|明天|稍后|稍後|以后|以後|再说|再說",
    ),
    "Japanese": Language(
        "はい|お願いします|おねがいします|了解",
        "ええ|うん|いいです|大丈夫です",
        "でも|けど|けれど|しかし|ただ|すが|だが|もし|なら|たら|れば|場合|限り|以外|だけ|のみ|前に|後で|から"
        "|まず|代わり|やっぱり|やはり|待|ない|なく|ません|いいえ|やめ|たぶん|すか|かな|でしょう"
        "|結構|けっこう|不要|別の|他の|ほかの|違|明日|あとで",
    ),
    "Korean": Language(
        "좋아요|좋습니다|맞아요|맞습니다|동의합니다",
        "네|예|응|그래요?",
        r"지만|그런데|근데|그러나|는데|다만|만약|면\b|경우|조건|대신|말고|빼고|제외|만\b|먼저|전에|후에|잠깐|잠시"
        r"|기다|아니|아뇨|않|\b안\b|마세요|지 ?마|혹시|까요|나요|가요|니까|얼마"
        "|다른|나중|내일|이따|됐어|됐습|싫",
    ),
}

YES_EMOJI = "👍👌✅✔☑🆗"
# Any other picture may be a no or a doubt.
FRIENDLY_EMOJI = YES_EMOJI + "🙏🙂😊😀😃😄😁☺❤♥🎉🙌💯"

# Phrases that hold one of the hedges' words, and hedge nothing.
HARMLESS = (
    r"(?:let me know|notify me|tell me|update me|confirm|confirmation) (?:once|when|as soon as)"
    r"|no (?:longer (?:needed|need|want)|problem|worries|other|further|more|additional)"
    r"|as soon as possible|(?:the|my) only|s'il (?:vous|te) pla[iî]t"
)
