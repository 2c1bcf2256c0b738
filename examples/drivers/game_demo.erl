%% `make example': a scripted player, who crosses the town and raids a dungeon while we draw what it sees.
-module(game_demo).

-export([main/1]).

-define(FRAME_MS, 100).

-record(demo, {screen :: terminal | plain, scene :: pid() | atom(), hits = 0 :: non_neg_integer(), caption = ""}).


%% A terminal gets every frame. Anything else gets the last of each act, without colours.
main([Screen]) ->
    ok = io:setopts([{encoding, unicode}]),
    {ok, _} = application:ensure_all_started(game),
    ok = game_scene:enter(game_town),
    Screen =:= terminal andalso io:put_chars("\e[2J"),
    lists:foldl(fun act/2, #demo{screen = Screen, scene = game_town}, script()),
    halt().


script() ->
    [{"The gate is shut, so the pool finds the way to the cell nearest our goal.", [{walk_to, {33, 8}}]},
     {"A brute has to come close. An archer needs only a clear shot.", [{wait, 15}]},
     {"The gate opens, and the monsters follow.", [{door, gate, open}, {walk_to, {58, 13}}]},
     {"A dungeon of our own: a new scene, on a copy of the level's map.", [dungeon, {walk_to, {47, 6}}]},
     {"Into the vault.", [{door, vault, open}, {walk_to, {51, 6}}]},
     {"The door shuts. Monsters that have no path to us go back to their posts.",
      [{door, vault, closed}, {walk_to, {56, 6}}, {wait, 20}]}].


act({Caption, Actions}, Demo) ->
    Done = lists:foldl(fun do/2, Demo#demo{caption = Caption}, Actions),
    draw(Done),
    Done.


do({walk_to, Cell}, #demo{scene = Scene} = Demo) ->
    ok = game_scene:walk_to(Scene, Cell),
    watch(until_stopped, Demo);
do({wait, Frames}, Demo) ->
    watch(Frames, Demo);
do({door, Door, State}, #demo{scene = Scene} = Demo) ->
    case game_scene:set_door(Scene, Door, State) of
        ok -> Demo;
        {error, occupied} -> Demo#demo{caption = "A monster is in the doorway."}
    end;
do(dungeon, #demo{scene = Scene} = Demo) ->
    ok = game_scene:leave(Scene),
    Demo#demo{scene = game_dungeons:open()}.


watch(0, Demo) ->
    Demo;
watch(Frames, #demo{hits = Hits} = Demo) ->
    receive
        {game, _Scene, {hit, _Kind}} -> watch(Frames, Demo#demo{hits = Hits + 1});
        {game, _Scene, {stopped, _Cell}} -> Demo;
        {game, _Scene, {no_path, Why}} -> error({no_path, Why})
    after
        0 ->
            Demo#demo.screen =:= terminal andalso draw(Demo),
            timer:sleep(?FRAME_MS),
            watch(one_less(Frames), Demo)
    end.


one_less(until_stopped) -> until_stopped;
one_less(Frames) -> Frames - 1.


draw(#demo{screen = Screen, scene = Scene, hits = Hits, caption = Caption}) ->
    #{name := Name} = View = game_scene:look(Scene),
    Lines = [io_lib:format("The ~s. Hits taken: ~b", [Name, Hits]) | rows(Screen, View)] ++
        ["@ you   b brute   a archer   B A fighting   + / door   ~ water", Caption],
    case Screen of
        terminal -> io:put_chars(["\e[H", [ [Line, "\e[K\n"] || Line <- Lines ], "\e[J"]);
        plain -> io:put_chars([[ [Line, "\n"] || Line <- Lines ], "\n"])
    end.


rows(Screen, #{grid := Grid, doors := Doors, monsters := Monsters, players := Players}) ->
    Things = maps:from_list([ {Cell, door(lib_path_grid:get(Grid, Cell))} || Cell <- maps:values(Doors) ] ++
                            [ {Cell, monster(Kind, Doing)} || {Cell, Kind, Doing} <- Monsters ] ++
                            [ {Cell, {$@, "1;32"}} || {_Pid, Cell} <- Players ]),
    Glyph = fun(Cell) -> maps:get(Cell, Things, terrain(lib_path_grid:get(Grid, Cell))) end,
    #{width := Width, height := Height} = lib_path_grid:info(Grid),
    [ [ paint(Screen, Glyph({X, Z})) || X <- lists:seq(0, Width - 1) ] || Z <- lists:seq(0, Height - 1) ].


%% A glyph is a character and its ANSI colour.
terrain(floor) -> {$., "2"};
terrain(wall) -> {$#, "0"};
terrain(pit) -> {$~, "34"}.


door(wall) -> {$+, "1;36"};
door(floor) -> {$/, "1;36"}.


monster(brute, patrol) -> {$b, "33"};
monster(archer, patrol) -> {$a, "33"};
monster(brute, Doing) -> {$B, fighting(Doing)};
monster(archer, Doing) -> {$A, fighting(Doing)}.


fighting(chase) -> "1;31";
fighting(attack) -> "1;37;41".


paint(terminal, {Character, Colour}) -> ["\e[", Colour, "m", Character, "\e[0m"];
paint(plain, {Character, _Colour}) -> Character.
