//! The plural that controller-gen gives a kind: `Pluralize` of gobuffalo/flect 1.0, in lower case.

/// `singular:plural`. These match a whole word, and the end of one, the later ones first.
const IRREGULAR: &str = "
    aircraft:aircraft beef:beef bison:bison blues:blues chassis:chassis deer:deer fish:fish
    moose:moose police:police salmon:salmon series:series sheep:sheep shrimp:shrimp
    species:species swine:swine trout:trout tuna:tuna you:you child:children foot:feet goose:geese
    man:men human:humans mouse:mice tooth:teeth woman:women person:people adieu:adieux
    fabliau:fabliaux bureau:bureaus criterion:criteria ganglion:ganglia lexicon:lexica
    mitochondrion:mitochondria noumenon:noumena phenomenon:phenomena taxon:taxa media:media
    medium:media stadium:stadiums aquarium:aquaria auditorium:auditoria symposium:symposia
    curriculum:curriculums quota:quotas alumnus:alumni bacillus:bacilli cactus:cacti coccus:cocci
    focus:foci locus:loci nucleus:nuclei octopus:octupuses radius:radii syllabus:syllabi
    corpus:corpora genus:genera alumna:alumnae vertebra:vertebrae differentia:differentiae
    minutia:minutiae vita:vitae larva:larvae postcava:postcavae praecava:praecavae uva:uvae
    apex:apices codex:codices index:indices latex:latices vertex:vertices vortex:vortices
    appendix:appendices radix:radices helix:helices crisis:crises ellipsis:ellipses
    genesis:geneses oasis:oases thesis:theses testis:testes base:bases basis:bases
    vedalia:vedalias abuse:abuses cause:causes clause:clauses cruse:cruses excuse:excuses
    fuse:fuses house:houses misuse:misuses muse:muses pause:pauses ache:aches topaz:topazes
    buffalo:buffaloes potato:potatoes tomato:tomatoes equipment:equipment information:information
    jeans:jeans money:money news:news rice:rice dwarf:dwarfs hoof:hoofs thief:thieves chive:chives
    hive:hives move:moves movie:movies cookie:cookies pretorium:pretoriums agenda:agendas
    formula:formulas shoe:shoes graffiti:graffiti";
/// These match only a whole word.
const WHOLE_WORDS: &str = "
    ox:oxen louse:lice die:dice axis:axes alias:aliases use:uses toe:toes ID:IDs";
/// Second plurals, which are left as they are.
const OTHER_PLURALS: &str = "
    beefs fishes salmons shrimps swines trouts tunas adieus bureaux ganglions lexicons
    mitochondrions stadia aquariums auditoriums symposiums curricula alumnuses cactuses focuses
    locuses nucleuses octopi radiuses corpuses apexes codexes indexes latexes vertexes vortexes
    appendixes radixes helixes buffalos dwarves hooves formulae";
/// The first that matches wins.
const ENDINGS: &str = "
    tive:tives eaf:eaves oaf:oaves afe:aves arf:arves rfe:rves rf:rves lf:lves fe:ves ay:ays
    ey:eys oy:oys quy:quies uy:uys y:ies eau:eaux bula:bulae dula:bulae lula:bulae nula:bulae
    vula:bulae hedron:hedra ium:ia seum:seums eum:ea oum:oa stracum:straca dum:da elum:ela
    ilum:ila olum:ola ulum:ula llum:lla ylum:yla imum:ima ernum:erna gnum:gna brum:bra crum:cra
    terum:tera serum:sera trum:tra antum:anta atum:ata entum:enta etum:eta itum:ita otum:ota
    utum:uta ctum:cta ovum:ova trix:trices iasis:iases mesis:meses kinesis:kineses resis:reses
    gnosis:gnoses opsis:opses ysis:yses ouse:ouses lause:lauses us:uses ch:ches io:ios sh:shes
    ss:sses ez:ezzes iz:izzes tz:tzes zz:zzes ano:anos lo:los to:tos oo:oos o:oes x:xes S:Ses";
/// A capital letter after one of these starts a new word.
const ACRONYMS: &str = "
    OK UTF8 HTML JSON JWT ID UUID SQL ACK ACL ADSL AES ANSI API ARP ATM BGP BSS CCITT CHAP CIDR
    CIR CLI CPE CPU CRC CRT CSMA CMOS DCE DEC DES DHCP DNS DRAM DSL DSLAM DTE DMI EHA EIA EIGRP
    EOF ESS FCC FCS FDDI FTP GBIC GEPOF HDLC HTTP HTTPS IANA ICMP IDF IDS IEEE IETF IMAP IP IPS
    ISDN ISP LACP LAN LAPB LAPF LLC MAC MC MDF MIB MPLS MTU NAC NAT NBMA NIC NRZ NRZI NVRAM OSI
    OSPF OUI PAP PAT PC PIM PCM PDU POP3 POTS PPP PPTP PTT PVST RAM RARP RFC RIP RLL ROM RSTP RTP
    RCP SDLC SFD SFP SLARP SLIP SMTP SNA SNAP SNMP SOF SRAM SSH SSID STP SYN TDM TFTP TIA TOFU UDP
    URL URI USB UTP VC VLAN VLSM VPN W3C WAN WEP WPA WWW";

pub(super) fn plural_of(kind: &str) -> String {
    let word = last_word(kind);
    let lower = word.to_lowercase();
    let with_word = |plural: &str| format!("{}{plural}", kind.strip_suffix(&word).unwrap_or(kind));
    let dictionary = || pairs(IRREGULAR).chain(pairs(WHOLE_WORDS));
    let is_plural = dictionary().any(|(_, plural)| plural == lower)
        || OTHER_PLURALS.split_whitespace().any(|plural| plural == lower);
    let by_ending = || {
        pairs(IRREGULAR).rev().chain(pairs(ENDINGS)).find_map(|(singular, plural)| {
            match word.ends_with(plural) {
                true => Some(with_word(&word)),
                false => {
                    word.strip_suffix(singular).map(|stem| with_word(&format!("{stem}{plural}")))
                }
            }
        })
    };
    let plural = match dictionary().find(|(singular, _)| *singular == lower) {
        _ if is_plural => kind.to_owned(),
        Some((_, plural)) => with_word(plural),
        None => by_ending()
            .unwrap_or_else(|| format!("{kind}{}", if lower.ends_with('s') { "" } else { "s" })),
    };
    plural.to_lowercase()
}

fn pairs(table: &'static str) -> impl DoubleEndedIterator<Item = (&'static str, &'static str)> {
    table.split_whitespace().filter_map(|pair| pair.split_once(':'))
}

/// An acronym comes back in capitals.
fn last_word(kind: &str) -> String {
    let is_acronym =
        |word: &str| ACRONYMS.split_whitespace().any(|known| known.eq_ignore_ascii_case(word));
    let (mut start, mut follows_capital) = (0, false);
    for (index, c) in kind.char_indices().filter(|_| !is_acronym(kind)) {
        if c == '_' || c.is_uppercase() && (!follows_capital || is_acronym(&kind[start..index])) {
            start = index;
        }
        follows_capital = c.is_uppercase();
    }
    let word = kind[start..].trim_matches('_');
    if is_acronym(word) { word.to_uppercase() } else { word.to_owned() }
}
