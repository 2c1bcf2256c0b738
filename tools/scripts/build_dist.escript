#!/usr/bin/env escript
%% Packs the built application, with its sources, into an archive for machines that have no Rust. Run by `make dist'.
-mode(compile).


main([Built, OutDir]) ->
    {ok, [{application, lib_path, Keys}]} = file:consult(filename:join(Built, "ebin/lib_path.app")),
    Root = "lib_path-" ++ proplists:get_value(vsn, Keys),
    [Library] = filelib:wildcard("priv/lib_path_nif.{so,dll}"),
    Platform = lists:join("-", [erlang:system_info(system_architecture) | glibc(Library)]),
    Archive = filename:join(OutDir, lists:flatten([Root, "-", Platform, ".tar.gz"])),
    Entries = [{Library, Library}, {"INSTALL.md", "docs/installing.md"}] ++
        compiled(Built, proplists:get_value(modules, Keys)) ++
        [ {filename:join("src", Name), filename:join("erl_src", Name)}
          || Name <- filelib:wildcard("lib_path*", "erl_src") ],
    ok = filelib:ensure_dir(Archive),
    ok = erl_tar:create(Archive, [ {filename:join(Root, Name), File} || {Name, File} <- Entries ], [compressed]),
    io:format("~ts~n", [Archive]).


compiled(Built, Modules) ->
    Code = ["ebin/lib_path.app" | [ lists:concat(["ebin/", Module, ".beam"]) || Module <- Modules ]],
    [ {Name, filename:join(Built, Name)} || Name <- Code ++ filelib:wildcard("doc/chunks/*.chunk", Built) ].


%% The newest symbol version that the library names is the oldest glibc that can load it.
glibc(Library) ->
    {ok, Bytes} = file:read_file(Library),
    case re:run(Bytes, "\\0GLIBC_2\\.([0-9]+)", [global, {capture, [1], list}]) of
        {match, Minors} -> [lists:concat(["glibc2.", lists:max([ list_to_integer(Minor) || [Minor] <- Minors ])])];
        nomatch -> []
    end.
