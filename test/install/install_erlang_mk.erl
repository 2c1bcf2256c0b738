%% An erlang.mk host. No package holds that tool, so it is run only if ERLANG_MK names a copy.
-module(install_erlang_mk).

-export([cases/1]).


cases(Dir) ->
    Host = filename:join(Dir, "erlang_mk"),
    Dependency = filename:join(Host, "deps/lib_path"),
    Build = fun() ->
                    build(test_support:setting("ERLANG_MK"), Dir, Host, Dependency),
                    install:assert_searches(Dependency)
            end,
    [{"an erlang.mk dependency has its modules and its NIF", Build}].


build(none, Dir, _Host, Dependency) ->
    io:format(user, "SKIPPED: erlang.mk itself, which needs ERLANG_MK=file.~n", []),
    install:succeed(Dir, "git", ["clone", install:git_url(Dir), Dependency]),
    install:succeed(Dependency, "make", ["IS_DEP=1"]);
build(ErlangMk, Dir, Host, _Dependency) ->
    Lines = doc_code:block("docs/installing.md", "make", "DEPS"),
    Settings = string:replace(Lines, "URL-of-this-repository", install:git_url(Dir)),
    install:write(filename:join(Host, "Makefile"), ["PROJECT = game\n", Settings, "include erlang.mk\n"]),
    install:copy(ErlangMk, filename:join(Host, "erlang.mk")),
    install:succeed(Host, "make", []).
