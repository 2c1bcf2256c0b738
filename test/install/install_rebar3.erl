%% A rebar3 host that depends on us by git URL. The cases run in order, on one copy of test/install/host.
-module(install_rebar3).

-include_lib("stdlib/include/assert.hrl").

-export([cases/1]).

-define(LIB_PATH, "_build/default/lib/lib_path").


cases(Dir) ->
    Host = install:copy_fixture("host", Dir),
    [{"without cargo, the build says what to install", fun() -> without_cargo(Host) end},
     {"the host compiles and searches", fun() -> compiles(Host) end},
     {"the host gets only our own modules, built leniently", fun() -> only_our_modules(Host) end},
     {"h/1 shows the docs", fun() -> install:assert_docs(Host, "erl", ?LIB_PATH ++ "/ebin") end},
     {"a release searches, away from its build", fun() -> release(Host, Dir) end},
     {"a NIF that can't load says what to do, and that works", fun() -> broken_nif(Host) end}].


without_cargo(Host) ->
    Bin = install:path_without(["cargo"], filename:join(Host, "no_cargo")),
    {Status, Output} = install:attempt(Host, "rebar3", ["compile"], [{"PATH", Bin}]),
    ?assertNotEqual(0, Status),
    install:assert_says("cargo is not on the PATH. Install Rust", Output).


compiles(Host) ->
    install:succeed(Host, "rebar3", ["compile"]),
    ?assertEqual({0, report("[{0,0},{1,1},{2,0}]")}, run_game(Host)).


only_our_modules(Host) ->
    Beams = filelib:wildcard(filename:join([Host, ?LIB_PATH, "**/*.beam"])),
    ?assertEqual([], [ Beam || Beam <- Beams, not lists:prefix("lib_path", filename:basename(Beam)) ]),
    {ok, {_, [{compile_info, Info}]}} = beam_lib:chunks(hd(Beams), [compile_info]),
    ?assertNot(lists:member(warnings_as_errors, proplists:get_value(options, Info))),
    {ok, Config} = file:consult(filename:join([Host, ?LIB_PATH, "rebar.config"])),
    ?assertNot(lists:member(warnings_as_errors, proplists:get_value(erl_opts, Config))).


%% It boots in embedded mode, as a server does, and its sys.config reverses the order.
release(Host, Dir) ->
    install:succeed(Host, "rebar3", ["release"]),
    Moved = filename:join(Dir, "release"),
    ok = file:rename(filename:join(Host, "_build/default/rel/game"), Moved),
    [Erl] = filelib:wildcard(filename:join(Moved, "erts-*/bin/erl")),
    Flags = ["-mode", "embedded", "-boot", "releases/1/start", "-config", "releases/1/sys", "-noshell", "-s", "game"],
    Output = install:succeed(Moved, Erl, Flags),
    ?assertEqual(report("[{2,0},{1,1},{0,0}]"), Output).


broken_nif(Host) ->
    Library = filename:join([Host, ?LIB_PATH, "priv/lib_path_nif.so"]),
    [ begin
          ok = Break(),
          {Status, Output} = run_game(Host),
          ?assertNotEqual(0, Status),
          install:assert_says("lib_path_nif", Output),
          install:assert_says("Run `rebar3 clean --all` and `rebar3 compile`", Output)
      end
      || Break <- [fun() -> file:delete(Library) end, fun() -> file:write_file(Library, "not a library") end] ],
    %% rebar3 runs no hook for a dependency that it takes to be built, so compiling alone would not mend it.
    install:succeed(Host, "rebar3", ["clean", "--all"]),
    compiles(Host).


run_game(Host) ->
    Paths = [?LIB_PATH ++ "/ebin", "_build/default/lib/game/ebin"],
    install:attempt(Host, "erl", ["-noshell", "-s", "game", "-pa" | Paths], []).


report(Path) -> "host: {" ++ Path ++ ",2.828}\nloaded: {" ++ Path ++ ",2.828}\n".
