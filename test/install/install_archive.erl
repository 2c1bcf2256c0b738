%% The archive from `make dist', in hosts that have no Rust: on this OTP, and on conda-forge's oldest and newest.
-module(install_archive).

-include_lib("stdlib/include/assert.hrl").

-export([cases/1]).

%% The oldest that Rustler builds for.
-define(OLDEST_OTP, "22").


cases(Dir) ->
    Bare = install:path_without(["cargo", "rustc", "cc", "gcc", "rebar3"], filename:join(Dir, "bare")),
    [{"make dist names the oldest glibc that the library runs on", fun() -> dist(Dir) end},
     {"the archive searches as it is", fun() -> unpacked(Dir, "as_it_is", Bare, "") end},
     {"the archive in one flat ebin", fun() -> flat(Dir, "flat", Bare) end},
     {"a flat host that compiles with inline", fun() -> inlined(Dir, Bare) end},
     {"an escript says where its library goes, and that works", fun() -> in_escript(Dir, Bare) end},
     {"a flat host without the library says what to copy", fun() -> misplaced_library(Dir, Bare) end},
     {"the archive in a rebar3 release", fun() -> in_rebar3(Dir, Bare) end} | other_otps(Dir, Bare)].


other_otps(Dir, Bare) ->
    case os:find_executable("micromamba") of
        false ->
            io:format(user, "SKIPPED: the oldest and the newest OTP, which need micromamba.~n", []),
            [];
        _ ->
            Oldest = fun() -> on_otp(Dir, "oldest", "erlang=" ?OLDEST_OTP, Bare, doc_commands("erlc -o ebin")) end,
            [{"the archive on OTP " ?OLDEST_OTP ", compiled again", Oldest},
             {"the archive on the newest OTP", fun() -> on_otp(Dir, "newest", "erlang", Bare, "") end}]
    end.


dist(Dir) ->
    {0, _} = test_support:run("make", ["dist", "DIST=" ++ Dir], []),
    Application = unpack(Dir, filename:join(Dir, "inspected")),
    Headers = install:succeed(Application, "objdump", ["--private-headers", "priv/lib_path_nif.so"]),
    {match, Minors} = re:run(Headers, "GLIBC_2\\.([0-9]+)", [global, {capture, [1], list}]),
    Newest = lists:max([ list_to_integer(Minor) || [Minor] <- Minors ]),
    install:assert_says(lists:concat(["-glibc2.", Newest, ".tar.gz"]), archive(Dir)),
    install:assert_docs(Application, "erl", "ebin").


on_otp(Dir, Name, Package, Bare, Preparation) ->
    Prefix = filename:join(Dir, "otp_" ++ Name),
    Create = ["create", "--yes", "--prefix", Prefix, "--override-channels", "--channel", "conda-forge", Package],
    install:succeed(Dir, "micromamba", Create),
    Path = filename:join(Prefix, "bin") ++ ":" ++ Bare,
    ?assertEqual(Prefix ++ "/bin/erl\n", sh(Dir, Path, "command -v erl")),
    unpacked(Dir, Name, Path, Preparation),
    flat(Dir, Name ++ "_flat", Path),
    io:format(user, "OTP ~b...", [otp(Dir, Path)]).


unpacked(Dir, Name, Path, Preparation) ->
    Host = host(Dir, Name),
    sh(unpack(Dir, filename:join(Host, "lib")), Path, Preparation),
    sh(Host, Path, "erl -make"),
    tour(Host, Path, "ERL_LIBS=lib ").


%% The host starts with a lib_path of its own, built later than the archive was.
flat(Dir, Name, Path) ->
    Host = host(Dir, Name),
    install:write(filename:join(Host, "src/lib_path.erl"), "-module(lib_path).\n"),
    sh(Host, Path, "erl -make"),
    unpack(Dir, Host),
    sh(Host, Path, doc_commands("erl -make")),
    sh(Host, Path, "rm -r lib_path-*"),
    tour(Host, Path, "").


inlined(Dir, Path) ->
    Host = filename:join(Dir, "flat"),
    sh(Host, Path, "erlc +inline -Werror -o ebin src/lib_path/*.erl"),
    tour(Host, Path, "").


in_escript(Dir, Path) ->
    Host = filename:join(Dir, "escript"),
    install:write(filename:join(Host, "rebar.config"), "{escript_main_app, tool}.\n"),
    install:write(filename:join(Host, "apps/tool/src/tool.app.src"),
                  "{application, tool, [{vsn, \"1\"}, {applications, [kernel, stdlib, lib_path]}]}.\n"),
    install:write(filename:join(Host, "apps/tool/src/tool.erl"),
                  "-module(tool). -export([main/1]).\n"
                  "main(_) -> io:format(\"~w~n\", [lib_path:load_map(town, {rows, [\".\"]})]).\n"),
    ok = file:rename(unpack(Dir, filename:join(Host, "apps")), filename:join(Host, "apps/lib_path")),
    install:succeed(Host, "rebar3", ["escriptize"], [{"PATH", Path}]),
    install:assert_says("to the same directory as that file", sh(Host, Path, "! _build/default/bin/tool")),
    sh(Host, Path, "cp apps/lib_path/priv/lib_path_nif.so _build/default/bin"),
    ?assertEqual("ok\n", sh(Host, Path, "_build/default/bin/tool")).


misplaced_library(Dir, Path) ->
    Host = filename:join(Dir, "flat"),
    sh(Host, Path, "mv priv elsewhere"),
    install:assert_says("copy its priv directory", sh(Host, Path, "! erl -noshell -pa ebin -s tour")),
    sh(Host, Path, "mv elsewhere/lib_path_nif.so ebin"),
    tour(Host, Path, "").


in_rebar3(Dir, Bare) ->
    Host = install:copy_fixture("host", Dir, "vendoring"),
    Config = "{relx, [{release, {game, \"1\"}, [game]}, {mode, minimal}]}.\n",
    install:write(filename:join(Host, "rebar.config"), Config),
    ok = file:rename(unpack(Dir, filename:join(Host, "apps")), filename:join(Host, "apps/lib_path")),
    install:succeed(Host, "rebar3", ["release"], [{"PATH", Bare}]),
    Output = sh(Host, Bare, "ERL_LIBS=_build/default/rel/game/lib erl -noshell -s game"),
    install:assert_says("loaded: {[{0,0},{1,1},{2,0}],2.828}", Output).


host(Dir, Name) ->
    Host = install:copy_fixture("flat", Dir, Name),
    install:copy("test/install/host/src/map.erl", filename:join(Host, "src/map.erl")),
    ok = file:make_dir(filename:join(Host, "ebin")),
    Host.


tour(Host, Path, Variables) ->
    Otp = otp(Host, Path),
    Pool = if Otp < 24 -> "{needs_otp,24}"; true -> "ok" end,
    Output = sh(Host, Path, Variables ++ "erl -noshell -pa ebin -s tour"),
    ?assertEqual(lists:concat(["OTP ", Otp, ", pool: ", Pool, "\n"]), Output).


otp(Dir, Path) ->
    list_to_integer(sh(Dir, Path, "erl -noshell -eval 'io:put_chars(erlang:system_info(otp_release)), halt().'")).


archive(Dir) ->
    [Archive] = filelib:wildcard(filename:join(Dir, "lib_path-*.tar.gz")),
    Archive.


%% Returns the application's directory.
unpack(Dir, Into) ->
    install:succeed(Dir, "mkdir", ["-p", Into]),
    install:succeed(Into, "tar", ["-xzf", archive(Dir)]),
    [Application] = filelib:wildcard(filename:join(Into, "lib_path-*")),
    Application.


doc_commands(Containing) -> doc_code:block("docs/installing.md", "sh", Containing).


sh(Dir, Path, Commands) -> install:succeed(Dir, "sh", ["-ec", Commands], [{"PATH", Path}]).
