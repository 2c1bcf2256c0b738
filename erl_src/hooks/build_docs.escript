#!/usr/bin/env escript
%% Writes the docs that h/1 shows in the shell to doc/chunks, beside our ebin. rebar3 runs this in the project's root.
%% A host's build never fails for want of them.


main([]) ->
    main([application_dir()]);
main([Dir]) ->
    Sources = filelib:wildcard("erl_src/*.erl"),
    Written = filelib:last_modified(filename:join(Dir, "doc/chunks/lib_path.chunk")),
    case lists:any(fun(Source) -> filelib:last_modified(Source) >= Written end, Sources) of
        true -> write(Sources, filename:join(Dir, "doc"));
        false -> ok
    end.


%% Where Mix puts us; or else rebar3, as a fetched dependency, a checkout or the project itself.
application_dir() ->
    InRebar3 = [ filename:join(os:getenv(Name, "."), "lib_path")
                 || Name <- ["REBAR_CHECKOUTS_OUT_DIR", "REBAR_DEPS_DIR"] ],
    Candidates = [os:getenv("REBAR_BARE_COMPILER_OUTPUT_DIR", "."), "." | InRebar3],
    hd([ Dir || Dir <- Candidates, filelib:is_regular(filename:join(Dir, "ebin/lib_path.beam")) ] ++ ["."]).


write(Sources, Dir) ->
    Options = [{doclet, edoc_doclet_chunks}, {layout, edoc_layout_chunks}, {preprocess, true}, {dir, Dir}],
    try
        edoc:files(Sources, Options)
    catch
        _:_ -> io:format(standard_error, "lib_path: no docs for h/1, which need the EDoc of OTP 24 or later.~n", [])
    end.
