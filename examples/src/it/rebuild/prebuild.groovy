def sample = new GroovyClassLoader().parseClass(new File(helper)).newInstance(folder: basedir)
sample.completePom(new File(readme))
sample.writeFactor('src/main/resources/scale.safetensors', 2)
def model = sample.file('src/main/java/demo/Scale.java').text
sample.file('src/main/java/demo/Spare.java').text = model.replace('class Scale', 'class Spare')
// Maven compares times, and a model's source may not have been touched for years.
sample.file('src/main/java/demo').eachFile { it.lastModified = 1_000_000_000_000L }
true
