-- Leaks in named phases. With the argument "wait" it leaks a little more for each line of its
-- input, and answers each with a line.
import Control.Concurrent
import Control.Exception (bracket_, evaluate)
import Control.Monad
import Debug.Trace
import GHC.Conc (labelThread)
import System.Environment
import System.IO
import System.Mem

hoard :: Int -> Int -> [Int]
hoard seed size = {-# SCC hoard #-} [seed .. seed + size - 1]

churn :: Int -> IO ()
churn seed = void (evaluate ({-# SCC churn #-} length (show (product [1 .. toInteger (4000 + seed)]))))

leak :: [[Int]] -> Int -> IO [[Int]]
leak kept seed = do
  let more = hoard seed 20000
  _ <- evaluate (sum more)
  churn seed
  performGC
  return (more : kept)

phase :: String -> IO a -> IO a
phase name act = do
  traceMarkerIO name
  bracket_ (traceEventIO ("START " ++ name)) (traceEventIO ("STOP " ++ name)) act

work :: IO ()
work = do
  dones <- forM [1, 2] $ \number -> do
    done <- newEmptyMVar
    worker <- forkIO (phase "job" (churn number) >> putMVar done ())
    labelThread worker ("worker-" ++ show number)
    return done
  mapM_ takeMVar dones

main :: IO ()
main = do
  hSetBuffering stdout LineBuffering
  arguments <- getArgs
  kept <- phase "grow" $ case arguments of
    ["wait"] -> do
      requests <- lines <$> getContents
      foldM (\old (seed, _) -> leak old seed <* print seed) [] (zip [1 ..] requests)
    _ -> foldM (\old seed -> phase "step" (leak old seed)) [] [1 .. 5]
  phase "workers" work
  print (sum (map length kept))
