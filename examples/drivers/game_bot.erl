%% A scripted player in the town. `Tally' counts the views that it is sent, and the hits that it takes.
-module(game_bot).

-export([start_link/3, hide/1]).


%% Gives `{Id, Pid}' once it has walked to its haunt. It strolls about there until it is told to hide.
start_link(Haunt, Hideout, Tally) ->
    Parent = self(),
    Pid = spawn_link(fun() ->
                             Id = game_scene:enter(game_town),
                             ok = game_scene:walk_to(game_town, Haunt),
                             receive {game, _Scene, {stopped, arrived}} -> Parent ! {self(), Id} end,
                             stroll(Haunt),
                             play({strolling, Haunt, Hideout}, Tally)
                     end),
    receive {Pid, Id} -> {Id, Pid} end.


hide(Pid) -> Pid ! hide.


play(Doing, Tally) ->
    Next = receive Message -> heed(Message, Doing, Tally) end,
    play(Next, Tally).


heed(hide, {strolling, _Haunt, Hideout}, _Tally) -> ok = game_scene:walk_to(game_town, Hideout), hiding;
heed({game, _Scene, {stopped, _Why}}, {strolling, Haunt, _} = Doing, _Tally) -> stroll(Haunt), Doing;
heed({game, _Scene, {saw, _View}}, Doing, Tally) -> counters:add(Tally, 1, 1), Doing;
heed({game, _Scene, {hit, _Kind}}, Doing, Tally) -> counters:add(Tally, 2, 1), Doing;
heed({game, _Scene, _Event}, Doing, _Tally) -> Doing.


stroll({X, Z}) -> ok = game_scene:walk_to(game_town, {X + rand:uniform(7) - 4, Z + rand:uniform(3) - 2}).
