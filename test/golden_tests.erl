%% Answers recorded from the original, which the reference search and both of our modes must repeat exactly.
-module(golden_tests).

-include_lib("eunit/include/eunit.hrl").


reference_test_() -> golden(reference_search, fun map:use/1).


host_test_() -> golden(lib_path, fun map:use/1).


loaded_test_() ->
    golden(lib_path, fun(Map) -> test_map:load(?MODULE, Map) end).


golden(Module, Serve) ->
    Check = fun() ->
                    try [ check(Module, Serve, Entry) || Entry <- entries() ] after lib_path:unload_map(?MODULE) end
            end,
    {timeout, 60, {spawn, Check}}.


entries() ->
    {ok, [_ | _] = Entries} = file:consult(test_support:project_file("test/data/golden.terms")),
    Entries.


check(Module, Serve, {Origin, Rows, Answers}) ->
    Serve((test_map:parse(Rows))#{origin := Origin}),
    [ ?assertEqual(Answer, Module:astar_search(?MODULE, X0, Z0, X1, Z1), {Rows, Origin, From, To})
      || {{X0, Z0} = From, {X1, Z1} = To, Answer} <- Answers ].
