# Where the facts in this folder come from. None was checked against a running game.
- {name: IMP, repository: Code-Herder/ta-impure-patch, doc: Notes on the TA 3.1c executable.}
- {name: NANO, repository: nanolathe-gg/nanolathe, doc: Notes on the TA executable and its retail files.}
- {name: TADR, repository: tanvanman/TADR, doc: The TA demo recorder and its script extensions.}
- {name: TAKE, repository: pocketgeek/tak-engine, doc: A reimplementation of Kingdoms.}
- {name: OXI, repository: DonaldKundert/OxidizedAnnihilation, doc: A census of the retail Kingdoms scripts.}
- {name: REC, repository: beyond-all-reason/RecoilEngine, doc: "The source of Recoil, which continues Spring."}
- {name: KBOT, repository: coreprime/kbot-io, doc: The library behind kbot.}
- {name: SCR, repository: MHeasell/Scriptor, doc: The source of Scriptor and its stock headers.}
- {name: BARSC, repository: beyond-all-reason/BARScriptCompiler, doc: The compiler of Beyond All Reason.}
