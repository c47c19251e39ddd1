"""What the generated accounts are called, where they live and what they talk about."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    tags: tuple[str, ...]
    words: tuple[str, ...]
    """Like `tags`, the commonest first."""


def _split(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Adjacent topics are related: an account's second interest is near its first in this list.
_TOPICS = {
    "jazz": (
        "jazz bebop saxophone livemusic vinyl bigband freejazz jamsession",
        "saxophone improvisation chords quartet swing trumpet solos ballads voicings records piano bass",
    ),
    "synthesizers": (
        "synths modular ambient techno eurorack sounddesign fieldrecording vinyl",
        "oscillators patches filters sequencers reverb drones sampling envelopes midi tape loops bass",
    ),
    "film": (
        "film cinema documentary filmnoir screenwriting shortfilm animation silentfilm",
        "directors screenplays editing festivals soundtracks subtitles trailers casting montage lighting",
    ),
    "photography": (
        "photography streetphotography analog 35mm portraits darkroom macro landscape",
        "lenses exposure aperture negatives prints tripods shutter composition grain lighting bokeh",
    ),
    "birding": (
        "birding wildlife owls migration seabirds birdsong wetlands fieldrecording",
        "warblers binoculars plumage nests waders raptors feeders estuaries fledglings hides lenses",
    ),
    "hiking": (
        "hiking mountains camping trails backpacking scrambling wildlife landscape",
        "summits ridges boots tents switchbacks huts glaciers cairns valleys waterfalls maps",
    ),
    "running": (
        "running marathon trailrunning 10k ultrarunning crosscountry halfmarathon trails",
        "intervals pace mileage tempo shoes splits tapering hills strides recovery cadence",
    ),
    "cycling": (
        "cycling gravel bikepacking commuting cargobike velodrome bikerepair bikelanes",
        "gears tyres climbs panniers saddles derailleurs brakes punctures peloton hills cadence",
    ),
    "urbanism": (
        "urbanism transit housing walkability trams architecture bikelanes maps",
        "zoning density buses sidewalks stations parking plazas timetables crossings rents maps",
    ),
    "climate": (
        "climate renewables solar heatpumps windpower rewilding oceans transit",
        "emissions batteries turbines carbon insulation drought grids methane forests rainfall glaciers",
    ),
    "gardening": (
        "gardening allotment compost houseplants seedsaving pollinators permaculture rewilding",
        "seedlings tomatoes mulch pruning soil perennials cuttings greenhouses bulbs herbs rainfall",
    ),
    "baking": (
        "baking sourdough pastry bread fermentation cakes pizza recipes",
        "dough starters flour crumb proofing croissants rye ovens kneading butter tomatoes",
    ),
    "coffee": (
        "coffee espresso pourover roasting latteart cafes coldbrew fermentation",
        "beans grinders roasts crema extraction kettles cupping arabica brewing filters croissants",
    ),
    "books": (
        "books scifi poetry amwriting libraries translation bookclub fantasy",
        "novels chapters manuscripts essays paperbacks sonnets narrators drafts memoirs plots editing",
    ),
    "history": (
        "history archaeology medieval museums archives genealogy maps architecture",
        "empires excavations chronicles castles coins inscriptions pottery ruins treaties manuscripts",
    ),
    "board games": (
        "boardgames tabletop chess gamedesign puzzles miniatures cardgames fantasy",
        "dice rulebooks meeples expansions openings endgames tiles campaigns playtesting tactics",
    ),
    "game development": (
        "gamedev indiegames pixelart gamejam shaders gamedesign roguelikes animation",
        "sprites levels physics engines prototypes collisions textures tilemaps playtesting soundtracks",
    ),
    "programming": (
        "programming python opensource rustlang databases linux compilers graphs",
        "refactoring debugging tests types queries parsers commits concurrency profiling indexes",
    ),
    "data science": (
        "datascience machinelearning statistics dataviz python recsys graphs opendata",
        "regression datasets embeddings notebooks clustering baselines charts priors sampling queries",
    ),
    "astronomy": (
        "astronomy astrophotography space exoplanets telescopes aurora eclipse scifi",
        "galaxies nebulae orbits comets eyepieces spectra meteors supernovae craters exposure",
    ),
}
TOPICS = tuple(Topic(name, _split(tags), _split(words)) for name, (tags, words) in _TOPICS.items())

# Nearly all stop words, so that accounts resemble each other in their topics and not in these templates.
SENTENCES = {
    "en": (
        "More {}, less {}.",
        "Anyone else into {} and {}?",
        "Back to {} again, and then {}.",
        "Never enough {}. Next up: {}.",
        "Everything about {}, {} and {}, please.",
        "First {}, then {}, then {}.",
        "From {} to {}, and nothing in between.",
        "Why {} before {}? Because of {}.",
        "Some {} for now. Perhaps {} after that.",
    ),
    "es": ("Hoy: {} y {}.", "¿{} o {}?", "Primero {}, luego {} y {}."),
    "de": ("Heute: {} und {}.", "Lieber {} oder {}?", "Erst {}, dann {}, dann {}."),
    "fr": ("Au menu : {} et {}.", "Plutôt {} ou {} ?", "Encore {}, puis {}, puis {}."),
}
LANGUAGE_SHARES = {"en": 88, "es": 5, "de": 4, "fr": 3}
CITIES = {
    "en": ("London", "New York", "Dublin", "Toronto", "Melbourne", "Lagos", "Bengaluru", "Singapore"),
    "es": ("Madrid", "Bogotá", "Ciudad de México"),
    "de": ("Berlin", "Zürich", "Wien"),
    "fr": ("Lyon", "Montréal", "Dakar"),
}
LIST_NAMES = ("{} people", "Best of {}", "All about {}", "{} regulars", "Into {}")

ADJECTIVES = _split(
    "amber arctic azure balmy bold breezy brisk bronze calm cedar cheery cobalt copper cosmic crimson "
    "dapper dappled drowsy dusky eager fabled fleet fluffy foggy frosty gentle gilded glossy hardy humble "
    "indigo jaunty jolly keen lilac lively lofty lunar maple mellow minty mossy nimble ochre pebbly plucky "
    "polar quiet russet saffron sleek snowy solar spry stormy tawny tidal velvet wistful zesty"
)
ANIMALS = _split(
    "heron alpaca avocet axolotl badger beetle bison bittern capybara caribou cicada condor coyote curlew "
    "dingo dormouse dugong egret ermine ferret firefly gannet gazelle gecko gibbon hedgehog hoopoe ibex "
    "iguana impala jackal kestrel koala lapwing lemur llama lynx macaw magpie manatee marmot meerkat "
    "mongoose narwhal newt ocelot okapi osprey otter pangolin pelican penguin plover puffin quokka raccoon "
    "stoat tapir toucan turtle vole walrus wombat yak"
)
