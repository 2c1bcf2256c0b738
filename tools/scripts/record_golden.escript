#!/usr/bin/env escript
%% Records the original's answers on seeded maps, for the tests to use without it. Run by `make golden'.
-mode(compile).


main([File]) ->
    Original = original:load(),
    test_map:seed(2),
    Maps = [ test_map:random(20) || _ <- lists:seq(1, 40) ] ++
        [ test_map:random(36, 28, 0.3) || _ <- lists:seq(1, 12) ],
    Header = "%% The original's answers, written by `make golden'. {Origin, Rows, [{From, To, Answer}]}.\n",
    ok = file:write_file(File, [Header | [ entry(Original, Map) || Map <- Maps ]]).


entry(Original, #{origin := Origin} = Map) ->
    Queries = lists:usort([ test_map:random_query(Map) || _ <- lists:seq(1, 20) ]),
    Answers = original:answers(Original, Map, Queries),
    Lines = [ io_lib:format("~w", [{From, To, Answer}]) || {{From, To}, Answer} <- lists:zip(Queries, Answers) ],
    io_lib:format("{~w,~n \"~s\",~n [~s]}.~n", [Origin, test_map:to_text(Map), lists:join(",\n  ", Lines)]).
