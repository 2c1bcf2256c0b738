%% `make example': the siege of the town. Two hordes hunt scripted players on the far side of a wall with one gate.
-module(game_demo).

-export([main/1, play/1]).

-define(HORDE, 75).

-define(GATE,       {rect, {35, 10}, {36, 12}}).
-define(BARRICADES, [{rect, {11, 3}, {11, 4}}, {rect, {60, 18}, {60, 19}}]).

%% The act whose last frame is the picture.
-define(PICTURED, 4).


%% A terminal gets every frame. Anything else gets the last of each act, without colours and at ten times the speed.
main([Screen]) ->
    ok = application:load(game),
    ok = application:set_env(game, tick_ms, case Screen of terminal -> 100; plain -> 10 end),
    {ok, _} = application:ensure_all_started(game),
    Screen =:= terminal andalso io:put_chars("\e[2J"),
    Acts = play(fun(Frame) -> Screen =:= terminal andalso game_screen:draw(terminal, Frame) end),
    [ game_screen:draw(plain, Frame) || Screen =:= plain, Frame <- Acts ],
    [ ok = file:write_file(File, game_screen:png(lists:nth(?PICTURED, Acts)))
      || File <- [os:getenv("PICTURE", "")], File =/= "" ],
    halt().


%% Each act is a caption, what is done, and the ticks that follow.
script() ->
    [{"The gate is shut. Each horde walks up to it, and waits.", [], 50},
     {"The gate opens, and the two streams pass through each other.", [{gate, open}], 12},
     {"It shuts on them, and the players run for the houses.", [{gate, shut}, hide], 30},
     {"It opens again. The players have put up barricades.", [{gate, open}, barricade], 30},
     {"Monsters that find a barricade in the only way break it down.", [], 60},
     {"The first to come take the places round each player, and the rest wait close by.", [], 100}].


%% Shows `Watch' every frame, and gives the last of each act.
play(Watch) ->
    Tally = counters:new(2, []),
    ok = game_scene:set_door(game_town, gate, open),
    West = [ game_bot:start_link({18, Z}, {4, Z div 4 + 1}, Tally) || Z <- [5, 9, 13] ],
    East = [ game_bot:start_link({54, Z}, {67, 15 + Z div 4}, Tally) || Z <- [9, 14, 17] ],
    ok = game_scene:set_door(game_town, gate, shut),
    game_scene:add_monsters(game_town, horde({7, 14}, East) ++ horde({65, 5}, West)),
    [ act(Act, #{west => West, east => East, tally => Tally, watch => Watch}) || Act <- script() ].


horde(Camp, Players) ->
    [ #{
        kind => if N rem 10 =:= 0 -> archer; true -> brute end,
        posts => [Camp],
        prey => element(1, lists:nth(1 + N rem length(Players), Players))
       }
      || N <- lists:seq(1, ?HORDE) ].


act({Caption, Actions, Ticks}, Siege) ->
    [ do(Action, Siege) || Action <- Actions ],
    watch(map_get(tick, game_scene:look(game_town)) + Ticks, Siege#{caption => Caption}).


do({gate, State}, _Siege) -> ok = game_scene:set_door(game_town, gate, State);
do(hide, #{west := West, east := East}) -> [ game_bot:hide(Pid) || {_Id, Pid} <- West ++ East ];
do(barricade, _Siege) -> [ ok = game_scene:barricade(game_town, Area) || Area <- ?BARRICADES ].


watch(LastTick, #{watch := Watch} = Siege) ->
    timer:sleep(application:get_env(game, tick_ms, 100) div 2),
    #{tick := Tick} = Look = game_scene:look(game_town),
    Frame = frame(Look, Siege),
    Watch(Frame),
    if Tick < LastTick -> watch(LastTick, Siege); true -> Frame end.


frame(#{grid := Grid, placed := Placed}, #{west := West, tally := Tally, caption := Caption}) ->
    Thing = fun(_Cell, player) -> player;
               (_Cell, {Kind, Prey}) -> {Kind, case lists:keymember(Prey, 1, West) of true -> east; false -> west end}
            end,
    Blocks = [ {Cell, Name}
               || {Name, Areas} <- [{gate, [?GATE]}, {barricade, ?BARRICADES}],
                  Area <- Areas,
                  Cell <- lib_path_geometry:cells(Grid, Area),
                  lib_path_grid:get(Grid, Cell) =:= wall ],
    Things = maps:merge(maps:from_list(Blocks), maps:map(Thing, Placed)),
    #{width := Width, height := Height} = lib_path_grid:info(Grid),
    #{
      rows => [ [ maps:get({X, Z}, Things, lib_path_grid:get(Grid, {X, Z})) || X <- lists:seq(0, Width - 1) ]
                || Z <- lists:seq(0, Height - 1) ],
      through => length([ X || {{X, _}, {_Kind, Camp}} <- maps:to_list(Things), is_through(Camp, X, ?GATE) ]),
      monsters => 2 * ?HORDE,
      views => counters:get(Tally, 1),
      hits => counters:get(Tally, 2),
      caption => Caption
     }.


is_through(west, X, {rect, _, {LastX, _}}) -> X > LastX;
is_through(east, X, {rect, {FirstX, _}, _}) -> X < FirstX.
